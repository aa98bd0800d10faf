//! Compiles each Zig kernel and its twin in CUDA C++, so that the benchmark needs no compiler where
//! it runs.

use std::error::Error;
use std::fmt::Write;
use std::process::{Command, Stdio};
use std::{env, fs};

use camino::Utf8PathBuf;
use zigkernel_build::tool::{Cache, Config, Installs, Nvidia, Session, build_package};

fn main() -> Result<(), Box<dyn Error>> {
    for input in ["Cargo.toml", "cuda", "kernels"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let root = Utf8PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let session = Session::new(Cache::of_user()?, Installs::Allowed, &|_| {});
    let nvcc = Nvidia::install(&session)?.nvcc;
    let mut config = Config::read(&root.join("Cargo.toml"))?;
    config.forced.arch = None;

    let mut twins = String::new();
    for module in build_package(&session, &config).result? {
        let name = module.path.file_stem().unwrap_or_default();
        let start = |arch| {
            let mut command = Command::new(&nvcc);
            command.args(["-ptx", "-arch", arch, &format!("cuda/{name}.cu"), "-o", "-"]);
            command.stdout(Stdio::piped()).spawn()
        };
        let running: Vec<_> = module.images.iter().map(|image| start(&image.arch)).collect();
        for (image, child) in module.images.iter().zip(running) {
            let output = child?.wait_with_output()?;
            if !output.status.success() {
                return Err(format!("nvcc failed on cuda/{name}.cu").into());
            }
            let ptx = [image.ptx.clone(), String::from_utf8(output.stdout)?];
            writeln!(twins, "Twins {{ name: {name:?}, arch: {:?}, ptx: {ptx:?} }},", image.arch)?;
        }
    }
    Ok(fs::write(env::var("OUT_DIR")? + "/twins.rs", format!("&[{twins}]"))?)
}
