//! Writes the native render to stdout, as raw little-endian floats.

use std::io::Write;

fn main() -> std::io::Result<()> {
    let bytes: Vec<u8> = roomtone_wasm_test::SAMPLES.iter().flat_map(|x| x.to_le_bytes()).collect();
    std::io::stdout().write_all(&bytes)
}
