//! `inspect`: each kernel's signatures and resource usage.

use std::fmt::Write;
use std::process::ExitCode;

use clap::ArgMatches;
use zigkernel_build::tool::{
    Assembled, DeclaredBlock, KernelModule, Nvidia, Resources, Result, Session, assemble,
};
use zigkernel_profile::{Demand, Multiprocessor, printable};
use zigkernel_ptx::Listing;

use super::one_file;
use crate::cargo::{Invocation, Verb};
use crate::kernels;
use crate::terminal::{Terminal, print};
use crate::workspace::Workspace;

/// The block size that `Launch::for_elements` uses.
const USUAL_BLOCK: u32 = 256;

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
        let compiled = kernels::compile(&workspace, &invocation, session, kernels::Cubins::Here)?;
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
    let listing = module.images.last().map(|image| Listing::read(&image.ptx));
    let images = Vec::from_iter(assembled.iter().filter(|image| image.path == module.path));
    let folders =
        one_file::config_for(&module.path).map(|config| config.folders()).unwrap_or_default();
    for [symbol, zig, rust] in module.signatures() {
        _ = writeln!(text, "\n  Zig      {zig}\n  Rust     {rust}");
        let all = Vec::from_iter(
            images.iter().filter_map(|image| Some((&*image.arch, image.kernels.get(&symbol)?))),
        );
        for &(arch, resources) in &all {
            _ = writeln!(
                text,
                "  {arch:<8} {}",
                describe_resources(resources, module.is_recursive(&symbol))
            );
            _ = writeln!(
                text,
                "           {}",
                describe_occupancy(resources, arch, module.declared_block(&symbol))
            );
        }
        // ptxas may keep in registers what the PTX puts on the stack.
        if !all.is_empty()
            && all.iter().all(|(_, resources)| resources.stack == 0)
            && !module.is_recursive(&symbol)
        {
            continue;
        }
        for (file, line) in listing.iter().flat_map(|listing| listing.stack_uses(&symbol)) {
            let source = std::fs::read(folders.path_of(&file)).unwrap_or_default();
            let source = String::from_utf8_lossy(&source);
            let code = source.lines().nth(line as usize - 1).unwrap_or_default().trim();
            _ = writeln!(text, "  Stack    {}", printable(&format!("{file}:{line}: {code}")));
        }
    }
    text
}

fn describe_resources(resources: &Resources, is_recursive: bool) -> String {
    let Resources { registers, shared, stack, spill_stores, spill_loads, .. } = resources;
    let spills = match spill_stores + spill_loads {
        0 => "no spills".to_owned(),
        _ => format!("spills {spill_stores} bytes and loads {spill_loads}"),
    };
    let stack = match is_recursive {
        true => "a stack that grows with its recursion".to_owned(),
        false => format!("{stack} bytes of stack"),
    };
    format!("{registers} registers, {shared} bytes shared, {stack}, {spills}")
}

/// Sizes that the directives leave open are known only at launch, so the text states its
/// assumptions.
fn describe_occupancy(resources: &Resources, arch: &str, block: DeclaredBlock) -> String {
    let threads = block.threads.unwrap_or(USUAL_BLOCK);
    let dynamic = block.shared_bytes.unwrap_or(0);
    let demand = Demand {
        threads,
        registers: resources.registers as u32,
        shared_bytes: dynamic.saturating_add(resources.shared as u32),
        barriers: resources.barriers as u32,
    };
    let occupancy = arch.parse().map(|arch| Multiprocessor::of(arch).occupancy(demand).to_string());
    format!(
        "occupancy in blocks of {threads} threads with {dynamic} dynamic shared bytes: {}",
        occupancy.unwrap_or_default()
    )
}
