//! Checks the published crates for Windows and macOS, with their `rust-version`, with rustdoc, and
//! beside candle.

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::workspace::{self, PUBLISHED};

pub(crate) fn run(shell: &Shell) -> Result<()> {
    let mut crates = Vec::from(PUBLISHED.map(|name| format!("--package={name}")));
    crates.extend(["--locked", "--features=zigkernel/emulator"].map(String::from));
    let (crates, metadata) = (&crates, workspace::metadata(shell)?);

    for target in ["x86_64-pc-windows-gnu", "aarch64-apple-darwin"] {
        if cmd!(shell, "timeout 120 rustup target add {target}").run().is_ok() {
            cmd!(shell, "cargo clippy {crates...} --target {target} -- -D warnings").run()?;
        } else {
            eprintln!("skipped: rustup has no standard library for {target} here");
        }
    }

    let oldest = metadata.packages.iter().find_map(|package| package.rust_version.as_ref());
    let oldest = oldest.context("no package has a rust-version")?;
    let oldest = format!("{}.{}", oldest.major, oldest.minor);
    if cmd!(shell, "rustc --version").read()?.starts_with(&format!("rustc {oldest}.")) {
        eprintln!("This is Rust {oldest}, which is the rust-version.");
    } else {
        cmd!(shell, "rustup toolchain install --profile minimal {oldest}").run()?;
        cmd!(shell, "rustup run {oldest} cargo check {crates...}").run()?;
    }

    cmd!(shell, "cargo doc --no-deps {crates...}").env("RUSTDOCFLAGS", "-D warnings").run()?;
    beside_candle(shell, metadata.target_directory.join("candle").as_str())
}

/// Only lints `tests/candle`: it cannot run here, since candle links NVIDIA's libraries.
fn beside_candle(shell: &Shell, target: &str) -> Result<()> {
    let _inside = shell.push_dir("tests/candle");
    let folder = shell.current_dir();
    cmd!(shell, "cargo fmt --check").run()?;
    cmd!(shell, "cargo clippy --locked --target-dir {target} -- -D warnings")
        .env("PATH", format!("{}:{}", folder.display(), shell.var("PATH")?))
        .env("NVCC", folder.join("nvcc"))
        .env("CUDA_COMPUTE_CAP", "80")
        .run()?;
    Ok(())
}
