//! Records how the crate is built, since that changes every figure.

use std::env::var;
use std::process::Command;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rustc = Command::new(var("RUSTC")?).arg("--version").output()?.stdout;
    println!("cargo::rustc-env=BUILD_RUSTC={}", String::from_utf8(rustc)?.trim());
    for name in ["TARGET", "OPT_LEVEL", "CARGO_CFG_TARGET_FEATURE"] {
        println!("cargo::rustc-env=BUILD_{name}={}", var(name).unwrap_or_default());
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
