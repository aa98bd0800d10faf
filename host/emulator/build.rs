//! Builds the library that stands in for `libcuda.so`, for `install` to embed.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shim");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" || env::var("CARGO_CFG_TARGET_ENV")? != "gnu" {
        return Ok(());
    }

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let symbols = include_str!("shim/symbols.txt").lines().enumerate();
    let entries: String =
        symbols.map(|(index, name)| format!("ENTRY({index}, {name})\n")).collect();
    fs::write(out.join("entries.h"), entries)?;

    let compiler = cc::Build::new().opt_level(0).debug(false).include(&out).try_get_compiler()?;
    let status = (compiler.to_command())
        // The soname is what makes a later `dlopen("libcuda.so")` find this library.
        .args(["-shared", "-Wl,-soname,libcuda.so", "shim/shim.c", "-o"])
        .arg(out.join("libcuda.so"))
        .status()
        .map_err(|error| {
            format!("the emulator needs a C compiler; install one or set CC: {error}")
        })?;
    if status.success() { Ok(()) } else { Err("the C compiler could not build shim/shim.c".into()) }
}
