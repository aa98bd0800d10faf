//! The math routines as IR. Those that a file calls are compiled together, and kept in the cache.

use std::collections::BTreeSet;
use std::process::Command;

use super::Compiler;
use super::llvm::Disassembler;
use super::zig::crash;
use crate::cache::Key;
use crate::config::Float;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::write_atomically;
use crate::ir::Module;

/// A module that defines `symbols`.
pub(super) fn definitions(compiler: &Compiler<'_>, symbols: &BTreeSet<String>) -> Result<Module> {
    let root = format!(
        "pub const zigkernel_deterministic = {};\ncomptime {{ @import(\"routines\").provide(&.{symbols:?}); }}\n",
        compiler.settings.float == Float::Deterministic
    );
    let cache = &compiler.session.cache;
    let key = Key::of((Key::of_tool(), &compiler.session.zig()?.version, &root));
    if let Some(text) = cache.get::<String>(key) {
        return Module::parse(&text);
    }
    let library = compile(compiler, &root)?;
    cache.put(key, &library.to_string());
    Ok(library)
}

fn compile(compiler: &Compiler<'_>, root: &str) -> Result<Module> {
    const BITCODE: &str = "routines.bc";
    let session = compiler.session;
    let (_guard, folder) = session.cache.scratch()?;
    write_atomically(&folder.join("root.zig"), root.as_bytes())?;
    let routines = session.cache.device_library()?.with_file_name(zigkernel_device::ROUTINES);
    let flags = ["-target", "nvptx64-cuda", "-mcpu", "sm_75", "-OReleaseFast", "-fstrip"];
    let mut command = Command::new(&session.zig()?.path);
    command.current_dir(&folder).arg("build-obj");
    command.args(flags).args(["--dep", "routines", "-Mroot=root.zig"]);
    command.args(flags).arg(format!("-Mroutines={routines}"));
    command.args(["-j1", "-fno-emit-bin", &format!("--verbose-llvm-bc={BITCODE}")]);
    command.args(session.cache.zig_flags());
    command.args(session.small_std().iter().flat_map(|folder| ["--zig-lib-dir", folder.as_str()]));
    let disassembler = Disassembler::start(session)?;
    let output = session.run(command)?;
    if !output.status.success() {
        return Err(crash("Zig failed on zigkernel's math routines".to_owned(), &output).into());
    }
    let text = disassembler.read(&folder.join(BITCODE))?;
    let text = text.map_err(|said| {
        Diagnostic::bug(format_args!("LLVM cannot read the math routines: {said}"))
    })?;
    Ok(Module::parse(&text)?.into_library())
}
