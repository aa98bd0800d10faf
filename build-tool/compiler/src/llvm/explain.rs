//! Says why LLVM made no PTX, and at which line of Zig.

use std::collections::HashSet;

use zigkernel_llvm_ir::{Global, Module, Symbol, Walk};
use zigkernel_ptx::Arch;

use super::clang::LlvmError;
use super::target::Target;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::locate::{Locator, Origin};
use crate::settings::known_architectures;
use crate::source::Sources;

/// `ir` is what LLVM failed on.
pub(crate) fn explain(
    LlvmError(said): &LlvmError,
    target: Target<'_>,
    ir: &str,
    locator: &Locator<'_>,
) -> Result<Diagnostic> {
    let module = locator.module;
    if said.contains("Circular dependency")
        && let Some(global) = module.globals.iter().find(|global| leads_to_itself(global, module))
    {
        let error =
            Diagnostic::error("this value points back to itself, and PTX has no way to write that")
                .help("link its parts by indices into an array");
        return Ok(locator.place(error, Origin::Declaration(global.symbol.0.to_text().into())));
    }

    let intrinsic =
        said.split_once("intrinsic %").and_then(|(_, rest)| rest.split_whitespace().next());
    let subject = intrinsic.map_or_else(|| "this".to_owned(), |name| format!("`{name}`"));
    let error = match first_arch_that_works(target, ir)? {
        Some(newer) => {
            let arch = target.arch;
            Diagnostic::error(format!("{subject} needs {newer}, but the file is built for {arch}"))
                .help(format!("set `arch` to [\"{newer}\"] for the package or for this file"))
        }
        None => Diagnostic::error(format!("LLVM cannot compile {subject} for a GPU"))
            .note(format!("it says: {}", said.lines().next().unwrap_or_default()))
            .help(
                "write it in another way; if it is ordinary Zig, please report it with the kernel",
            ),
    };
    let location = (intrinsic.and_then(|name| call_of(&Symbol::new(name), locator)))
        .or_else(|| line_in(said, locator.stage.sources))
        .or_else(|| locator.find(function_in(said)?));
    Ok(locator.place(error, location.map_or(Origin::Unknown, Origin::Place)))
}

fn first_arch_that_works(target: Target<'_>, ir: &str) -> Result<Option<Arch>> {
    for arch in known_architectures() {
        let is_newer = arch.capability() >= target.arch.capability() && arch != target.arch;
        if is_newer && (Target { arch, ..target }).can_compile(ir)? {
            return Ok(Some(arch));
        }
    }
    Ok(None)
}

/// LLVM names an intrinsic without the types of its operands.
fn call_of(intrinsic: &Symbol, locator: &Locator<'_>) -> Option<Location> {
    let wanted = intrinsic.intrinsic()?;
    locator.use_of(|symbol| symbol.intrinsic() == Some(wanted))
}

/// LLVM may name a place, as `k.zig:4:18`.
fn line_in(said: &str, sources: &Sources) -> Option<Location> {
    let (before, after) = said.split_once(".zig:")?;
    let is_named = |stem: &str| {
        before.strip_suffix(stem).is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ' ']))
    };
    let file = sources.files.values().find(|file| file.path.file_stem().is_some_and(is_named))?;
    let mut numbers = after.split(|c: char| !c.is_ascii_digit()).map(str::parse);
    Some(Location::at(&file.path, &file.bytes, numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn function_in(said: &str) -> Option<Origin> {
    let (_, rest) = said.split_once("In function: ")?;
    Some(Origin::Declaration(rest.lines().next()?.to_owned()))
}

fn leads_to_itself(start: &Global, module: &Module) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), start.initializer.symbols());
    while let Some(symbol) = pending.pop() {
        if let Some(global) = module.global(&symbol)
            && seen.insert(symbol)
        {
            pending.extend(global.initializer.symbols());
        }
    }
    seen.contains(&start.symbol)
}
