//! The formatters, the direction of imports, and clippy.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::imports;
use crate::workspace::Programs;

/// The roots of the crates whose imports must run one way.
const LAYERED: [&str; 8] = [
    "build-tool/build/src/lib.rs",
    "build-tool/cli/src/main.rs",
    "build-tool/compiler/src/lib.rs",
    "build-tool/llvm-ir/src/lib.rs",
    "host/algorithms/src/lib.rs",
    "host/emulator/src/lib.rs",
    "host/profile/src/lib.rs",
    "host/ptx/src/lib.rs",
];

pub(crate) fn run(shell: &Shell) -> Result<()> {
    cmd!(shell, "cargo fmt --check").run()?;
    for root in LAYERED {
        imports::check(&shell.current_dir().join(root))?;
    }
    cmd!(
        shell,
        "cargo clippy --workspace --all-targets --features gpt2/cli --locked -- -D warnings"
    )
    .run()?;
    // Lint the runtime without the emulator, a configuration that the workspace never builds.
    cmd!(shell, "cargo clippy -p zigkernel --locked -- -D warnings").run()?;
    // Likewise without reloading, which release builds leave out.
    cmd!(shell, "cargo clippy -p zigkernel --locked --release -- -D warnings").run()?;

    let programs = Programs::build(shell)?;
    let tool = &programs.binary("cargo-zigkernel")?.path;
    let zig = cmd!(shell, "{tool} setup").read()?;
    cmd!(shell, "{tool} vendor --check -p zigkernel-algorithms").run()?;
    let files = cmd!(shell, "git ls-files -z *.zig").read()?;
    let files = files.split_terminator('\0');
    eprintln!("$ zig fmt --check");
    Ok(cmd!(shell, "{zig} fmt --check {files...}").quiet().run()?)
}
