//! Builds the shim round zita-convolver as a library that is loaded at run time. Linking it would
//! load the system's C++ library first, and a newer OpenAL Soft may need its own.

use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let shim = PathBuf::from(std::env::var("OUT_DIR")?).join("libzita_shim.so");
    let mut compiler = cc::Build::new().cpp(true).opt_level(3).get_compiler().to_command();
    compiler.args(["-shared", "src/zita.cpp", "-lzita-convolver", "-lfftw3f", "-o"]).arg(&shim);
    if !compiler.status()?.success() {
        return Err("cannot build the shim: install libzita-convolver-dev and libfftw3-dev".into());
    }
    println!("cargo::rustc-env=ZITA_SHIM={}", shim.display());
    println!("cargo::rerun-if-changed=src/zita.cpp");
    Ok(())
}
