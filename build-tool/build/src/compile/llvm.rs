//! The LLVM inside Zig, reached through `zig clang`.

use std::process::Command;

use zigkernel_ptx::Arch;

use super::Compiler;
use super::zig::crash;
use crate::config::Optimize;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir;
use crate::stage::Stage;

/// `-cc1` skips clang's driver, which would look for a CUDA toolkit and raise `.version` to match.
fn clang(compiler: &Compiler<'_>, stage: &Stage<'_>, input: &str) -> Result<Command> {
    let mut command = Command::new(&compiler.session.zig()?.path);
    command.current_dir(&stage.folder);
    command.args([
        "clang",
        "-cc1",
        "-triple",
        "nvptx64-nvidia-cuda",
        "-w",
        "-x",
        "ir",
        input,
        "-o",
        "-",
    ]);
    Ok(command)
}

pub(super) fn disassemble(
    compiler: &Compiler<'_>,
    stage: &Stage<'_>,
    bitcode: &str,
) -> Result<String> {
    let mut command = clang(compiler, stage, bitcode)?;
    command.args(["-emit-llvm", "-disable-llvm-passes"]);
    let failure = format!("LLVM cannot read what Zig made of {}", stage.sources.main.path);
    run(
        compiler,
        command,
        failure,
        "check the signature of each intrinsic that is declared as an `extern fn`",
    )
}

pub(super) fn emit_ptx(
    compiler: &Compiler<'_>,
    stage: &Stage<'_>,
    module: &ir::Module,
    arch: Arch,
) -> Result<String> {
    const INPUT: &str = "repaired.ll";
    let input = stage.folder.join(INPUT);
    std::fs::write(&input, module.to_string())
        .map_err(|error| Diagnostic::io("write", &input, error))?;

    let level = if compiler.settings.optimize == Optimize::Small { "-Os" } else { "-O3" };
    let mut command = clang(compiler, stage, INPUT)?;
    command.args([level, "-S", "-fno-verbose-asm", "-fno-dwarf-directory-asm"]);
    // clang knows no family such as `sm_100f`. Its first GPU has every instruction of the family,
    // so that stands in, with the version of PTX that brought families.
    let cpu = arch.to_string().replace('f', "a");
    command.args(["-target-cpu", &cpu]);
    if cpu != arch.to_string() {
        command
            .args(["-target-feature", if arch.capability().0 == 11 { "+ptx90" } else { "+ptx88" }]);
    }

    let failure = format!("LLVM cannot compile {} for {arch}", stage.sources.main.path);
    let help = "an intrinsic may need a newer `arch`; zigkernel's docs/limits.md lists the Zig that does not compile";
    let ptx = run(compiler, command, failure, help)?;
    Ok(ptx.replacen(&format!("\n.target {cpu}\n"), &format!("\n.target {arch}\n"), 1))
}

fn run(compiler: &Compiler<'_>, command: Command, failure: String, help: &str) -> Result<String> {
    let output = compiler.session.run(command)?;
    if !output.status.success() {
        return Err(crash(failure, &output).help(help).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
