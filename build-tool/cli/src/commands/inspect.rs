//! `inspect`: each kernel's signatures, and what it takes of a multiprocessor.

use std::fmt::Write;
use std::process::ExitCode;

use clap::ArgMatches;
use zigkernel_build::tool::{
    Assembled, KernelModule, Nvidia, Resources, Result, Session, assemble,
};

use super::one_file;
use crate::cargo::{Invocation, Verb};
use crate::kernels;
use crate::terminal::{Terminal, print};
use crate::workspace::Workspace;

pub(super) fn run(
    matches: &ArgMatches,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<ExitCode> {
    let (modules, assembled) = if matches.contains_id("file") {
        let (module, config) = one_file::compile(matches, session, terminal)?;
        let modules = vec![module];
        let assembled =
            Nvidia::find_ptxas(session)?.map(|ptxas| assemble(session, &ptxas, &config, &modules));
        (modules, assembled.transpose()?.unwrap_or_default())
    } else {
        let invocation = Invocation { verb: Verb::Check, matches };
        let workspace = Workspace::find(&invocation)?;
        let compiled = kernels::compile(&workspace, &invocation, session)?;
        if !compiled.report(terminal) {
            return Ok(ExitCode::FAILURE);
        }
        (compiled.modules, compiled.assembled)
    };

    let files: Vec<_> =
        modules.iter().map(|module| describe(module, &assembled, terminal)).collect();
    print(&files.join("\n"))?;
    if assembled.is_empty() {
        terminal.note("only ptxas knows the registers, shared memory and spills; `cargo zigkernel setup --nvidia` installs it");
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(module: &KernelModule, assembled: &[Assembled], terminal: &Terminal) -> String {
    let mut text = format!("{}\n", terminal.short(&module.path));
    for [symbol, zig, rust] in module.signatures() {
        _ = writeln!(text, "\n  Zig      {zig}\n  Rust     {rust}");
        for image in assembled.iter().filter(|image| image.path == module.path) {
            let Some(Resources { registers, shared, stack, spill_stores, spill_loads }) =
                image.kernels.get(&symbol)
            else {
                continue;
            };
            let spills = match spill_stores + spill_loads {
                0 => "no spills".to_owned(),
                _ => format!("spills {spill_stores} bytes and loads {spill_loads}"),
            };
            _ = writeln!(
                text,
                "  {:<8} {registers} registers, {shared} bytes shared, {stack} bytes of stack, {spills}",
                image.arch
            );
        }
    }
    text
}
