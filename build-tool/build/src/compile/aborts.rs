//! Gets PTX from LLVM with the oldest version that will do, or says why there is none.

use std::collections::HashSet;

use zigkernel_ptx::{Arch, Version};

use super::Compiler;
use super::blame::Blame;
use super::llvm::{Backend, Verdict};
use crate::config::known_architectures;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::ir::{Global, Module};

/// Those that the pinned LLVM knows, from the first that any of our architectures lacks.
const VERSIONS: [Version; 22] = [
    (6, 3),
    (6, 4),
    (6, 5),
    (7, 0),
    (7, 1),
    (7, 2),
    (7, 3),
    (7, 4),
    (7, 5),
    (7, 6),
    (7, 7),
    (7, 8),
    (8, 0),
    (8, 1),
    (8, 2),
    (8, 3),
    (8, 4),
    (8, 5),
    (8, 6),
    (8, 7),
    (8, 8),
    (9, 0),
];
const NEWEST: Option<Version> = VERSIONS.last().copied();

/// `backend` is one that names no version.
pub(super) fn emit(compiler: &Compiler<'_>, backend: Backend<'_>, ir: &str) -> Result<Verdict> {
    let arch = backend.arch;
    let said = match backend.emit(ir)? {
        Ok(ptx) => return Ok(Ok(ptx)),
        Err(said) => said,
    };
    let emit = |version| Backend::start(compiler, arch, version)?.emit(ir);
    let Ok(mut ptx) = emit(NEWEST)? else { return Ok(Err(said)) };
    let mut untried = &VERSIONS[..VERSIONS.len() - 1];
    while let Some(&version) = untried.get(untried.len() / 2) {
        untried = match emit(Some(version))? {
            Ok(older) => {
                ptx = older;
                &untried[..untried.len() / 2]
            }
            Err(_) => &untried[untried.len() / 2 + 1..],
        };
    }
    Ok(Ok(ptx))
}

pub(super) fn explain(
    said: &str,
    compiler: &Compiler<'_>,
    ir: &str,
    arch: Arch,
    blame: Blame<'_>,
) -> Result<Diagnostic> {
    if said.contains("Circular dependency")
        && let Some(global) =
            blame.module.globals.iter().find(|global| leads_to_itself(global, blame.module))
    {
        let error =
            Diagnostic::error("this value points back to itself, and PTX has no way to write that");
        return Ok(blame
            .place(error.help("link its parts by indices into an array"), blame.global(global)));
    }

    let intrinsic =
        said.split_once("intrinsic %").and_then(|(_, rest)| rest.split_whitespace().next());
    let subject = intrinsic.map_or_else(|| "this".to_owned(), |name| format!("`{name}`"));
    let mut newer = known_architectures()
        .filter(|other| other.capability() >= arch.capability() && *other != arch);
    let able = newer.find_map(|other| {
        let verdict = Backend::start(compiler, other, NEWEST).and_then(|backend| backend.emit(ir));
        verdict.map(|verdict| verdict.is_ok().then_some(other)).transpose()
    });
    let error = match able.transpose()? {
        Some(other) => {
            Diagnostic::error(format!("{subject} needs {other}, but the file is built for {arch}"))
                .help(format!("set `arch` to [\"{other}\"] for the package or for this file"))
        }
        None => Diagnostic::error(format!("LLVM cannot compile {subject} for a GPU"))
            .note(format!("it says: {}", said.lines().next().unwrap_or_default()))
            .help(
                "write it in another way; if it is ordinary Zig, please report it with the kernel",
            ),
    };
    let location = intrinsic.and_then(|name| {
        blame.instruction(|call| call.callee().is_some_and(|callee| callee.starts_with(name)))
    });
    Ok(blame.place(error, location.or_else(|| place_in(said, blame))))
}

/// LLVM may name a place, as `k.zig:4:18`, and a function.
fn place_in(said: &str, blame: Blame<'_>) -> Option<Location> {
    let by_line = said.split_once(".zig:").and_then(|(before, after)| {
        let ends_so = |name: &str| {
            before
                .strip_suffix(name)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ' ']))
        };
        let file = blame
            .stage
            .sources
            .files
            .values()
            .find(|file| file.path.file_stem().is_some_and(ends_so))?;
        let mut numbers = after.split(|c: char| !c.is_ascii_digit()).map(str::parse);
        Some(Location::at(&file.path, &file.bytes, numbers.next()?.ok()?, numbers.next()?.ok()?))
    });
    by_line.or_else(|| {
        let name = said.split_once("In function: ")?.1.lines().next()?.replace("_$_", ".");
        blame.function(blame.module.functions.iter().find(|function| function.name() == name)?)
    })
}

fn leads_to_itself(start: &Global, module: &Module) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), start.references());
    while let Some(symbol) = pending.pop() {
        if seen.insert(symbol) {
            pending.extend(
                module
                    .globals
                    .iter()
                    .filter(|global| global.symbol == symbol)
                    .flat_map(Global::references),
            );
        }
    }
    seen.contains(&*start.symbol)
}
