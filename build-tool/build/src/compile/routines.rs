//! The math routines as IR. They are compiled once for a version of Zig, and kept in the cache.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use super::zig::crash;
use super::{Compiler, llvm};
use crate::cache::Key;
use crate::config::Float;
use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Module;

/// The module that defines `symbol`.
pub(super) fn definition(compiler: &Compiler<'_>, symbol: &str) -> Result<Module> {
    // Files that are built in parallel would each compile them.
    static COMPILING: Mutex<()> = Mutex::new(());
    let _turn = COMPILING.lock().unwrap_or_else(PoisonError::into_inner);

    let (cache, version) = (&compiler.session.cache, &compiler.session.zig()?.version);
    let key = |symbol: &str| Key::of((Key::of_tool(), version, root(compiler), symbol));
    if let Some(text) = cache.get::<String>(key(symbol)) {
        return Module::parse(&text);
    }
    let parts = compile(compiler)?;
    parts.iter().for_each(|(symbol, text)| cache.put(key(symbol), text));
    Module::parse(
        parts
            .get(symbol)
            .ok_or_else(|| Diagnostic::bug(format_args!("there is no routine `{symbol}`")))?,
    )
}

fn root(compiler: &Compiler<'_>) -> &'static str {
    match compiler.settings.float {
        Float::Deterministic => zigkernel_device::DETERMINISTIC_ROUTINES,
        _ => zigkernel_device::ROUTINES,
    }
}

fn compile(compiler: &Compiler<'_>) -> Result<BTreeMap<String, String>> {
    const BITCODE: &str = "routines.bc";
    let session = compiler.session;
    let (_guard, folder) = session.cache.scratch()?;
    let mut command = Command::new(&session.zig()?.path);
    command.current_dir(&folder).args([
        "build-obj",
        "-target",
        "nvptx64-cuda",
        "-mcpu",
        "sm_75",
        "-OReleaseFast",
        "-fstrip",
        "-j1",
    ]);
    command.arg(session.cache.device_library()?.with_file_name(root(compiler)));
    command.args(["-fno-emit-bin", &format!("--verbose-llvm-bc={BITCODE}")]);
    command.args(session.cache.zig_flags());
    let output = session.run(command)?;
    if !output.status.success() {
        return Err(crash("Zig failed on zigkernel's math routines".to_owned(), &output).into());
    }
    let text = llvm::disassemble(compiler, &folder, BITCODE)?;
    let text = text.map_err(|said| {
        Diagnostic::bug(format_args!("LLVM cannot read the math routines: {said}"))
    })?;
    Ok(Module::parse(&text)?.into_parts().into_iter().collect())
}
