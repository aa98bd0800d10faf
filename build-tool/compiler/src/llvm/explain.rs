//! Says why LLVM made no PTX, and at which line of Zig.

use std::collections::HashSet;
use std::mem::discriminant;
use std::time::Duration;

use zigkernel_llvm_ir::{Global, Module, Symbol, Walk};
use zigkernel_ptx::Arch;

use super::clang::LlvmError;
use super::culprit;
use super::target::{Job, Target};
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::limits::{self, TIME_VARIABLE};
use crate::locate::{Locator, Origin, source_of_node};
use crate::settings::known_architectures;
use crate::source::Sources;

pub(crate) const WAY_ROUND: &str = "write this code in another way; if it is ordinary Zig, please report the problem and \
        include the kernel";

/// The search for the line of a hang takes a dozen tries, each with this share of the time limit.
const SHARE_OF_TIME: u32 = 60;

pub(crate) struct Failure<'a> {
    pub(crate) error: &'a LlvmError,
    pub(crate) job: Job,
    /// What LLVM failed on.
    pub(crate) input: &'a Module,
    pub(crate) target: Target<'a>,
}

impl Failure<'_> {
    pub(crate) fn explain(&self, locator: &Locator<'_>) -> Result<Diagnostic> {
        let error = match self.error {
            LlvmError::Refused(said) => return self.explain_refusal(said, locator),
            LlvmError::Crashed(said) => Diagnostic::error("LLVM crashed while compiling this code")
                .note(format!("it ended with: {}", said.lines().next().unwrap_or_default()))
                .help(WAY_ROUND),
            LlvmError::Hung(time) => {
                let seconds = time.as_secs_f64();
                Diagnostic::error(format!(
                    "LLVM did not finish compiling this in {seconds} seconds"
                ))
                .note(format!(
                    "for a very large file, set {TIME_VARIABLE} to a larger number of seconds"
                ))
                .help(WAY_ROUND)
            }
        };
        Ok(locator.place(error, self.culprit(locator)?))
    }

    fn explain_refusal(&self, said: &str, locator: &Locator<'_>) -> Result<Diagnostic> {
        let module = locator.module;
        if said.contains("Circular dependency")
            && let Some(global) = module.globals.iter().find(|each| leads_to_itself(each, module))
        {
            let error = Diagnostic::error(
                "this value points back to itself, and PTX has no way to write that",
            )
            .help("link its parts with array indices instead of pointers");
            return Ok(locator.place(error, Origin::Declaration(global.symbol.0.to_text().into())));
        }

        let intrinsic =
            said.split_once("intrinsic %").and_then(|(_, rest)| rest.split_whitespace().next());
        let subject = intrinsic.map_or_else(|| "this".to_owned(), |name| format!("`{name}`"));
        let error = match self.first_arch_that_works()? {
            Some(newer) => {
                let arch = self.target.arch;
                Diagnostic::error(format!(
                    "{subject} needs {newer}, but the file is built for {arch}"
                ))
                .help(format!("set `arch` to [\"{newer}\"] for the package or for this file"))
            }
            None => Diagnostic::error(format!("LLVM cannot compile {subject} for a GPU"))
                .note(format!("it says: {}", said.lines().next().unwrap_or_default()))
                .help(WAY_ROUND),
        };
        let named = (intrinsic.and_then(|name| call_of(&Symbol::new(name), locator)))
            .or_else(|| line_in(said, locator.stage.sources));
        let origin = match named {
            Some(location) => Origin::Place(location),
            None => self.culprit(locator)?,
        };
        Ok(locator.place(error, origin))
    }

    fn first_arch_that_works(&self) -> Result<Option<Arch>> {
        let (ir, current) = (self.input.to_string(), self.target.arch);
        let is_newer = |arch: &Arch| arch.capability() >= current.capability() && *arch != current;
        for arch in known_architectures().filter(is_newer).filter(|_| self.job == Job::Emit) {
            if (Target { arch, ..self.target }).attempt(self.job, &ir, limits::time()?)?.is_ok() {
                return Ok(Some(arch));
            }
        }
        Ok(None)
    }

    fn culprit(&self, locator: &Locator<'_>) -> Result<Origin> {
        let time = match self.error {
            LlvmError::Hung(time) => (*time / SHARE_OF_TIME).max(Duration::from_secs(1)),
            _ => limits::time()?,
        };
        let fails = |module: &Module| {
            let output = self.target.attempt(self.job, &module.to_string(), time)?;
            Ok(output.is_err_and(|error| discriminant(&error) == discriminant(self.error)))
        };
        let folders = &locator.stage.settings.folders;
        let node = culprit::find(self.input, fails)?;
        let place = node.and_then(|node| source_of_node(&self.input.nodes, node, folders));
        Ok(place.into())
    }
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
