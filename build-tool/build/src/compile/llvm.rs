//! The LLVM inside Zig, reached through `zig clang`.

use std::process::Command;

use camino::Utf8Path;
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
    let output = compiler
        .session
        .run(clang(compiler, stage, bitcode)?.args(["-emit-llvm", "-disable-llvm-passes"]))?;
    if !output.status.success() {
        return Err(crash("LLVM", &output).into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub(super) fn emit_ptx(
    compiler: &Compiler<'_>,
    stage: &Stage<'_>,
    module: &ir::Module,
    arch: Arch,
    file: &Utf8Path,
) -> Result<String> {
    const INPUT: &str = "repaired.ll";
    let input = stage.folder.join(INPUT);
    std::fs::write(&input, module.to_string())
        .map_err(|error| Diagnostic::io("write", &input, error))?;

    let level = if compiler.settings.optimize == Optimize::Small { "-Os" } else { "-O3" };
    let mut command = clang(compiler, stage, INPUT)?;
    command.args([
        "-target-cpu",
        &arch.to_string(),
        level,
        "-S",
        "-fno-verbose-asm",
        "-fno-dwarf-directory-asm",
    ]);
    let output = compiler.session.run(&mut command)?;
    if !output.status.success() {
        let error = Diagnostic {
            message: format!("LLVM cannot compile {file} for {arch}"),
            ..crash("LLVM", &output)
        };
        return Err(error.help("docs/limits.md lists the Zig that the PTX back end lacks").into());
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
