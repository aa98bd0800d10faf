//! Finds the line of the user's that led to something in the IR.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, Location};
use crate::ir::{Function, Global, Id, Instruction, Module};
use crate::stage::Stage;

/// It needs the module as Zig made it, with all its debug information.
#[derive(Clone, Copy)]
pub(super) struct Blame<'a> {
    pub(super) module: &'a Module,
    pub(super) stage: &'a Stage<'a>,
}

impl Blame<'_> {
    /// The first instruction that passes `test`, or if that is in a library, a call that leads to it.
    pub(super) fn instruction(self, test: impl Fn(&Instruction) -> bool) -> Option<Location> {
        let mut culprits: HashSet<&str> = HashSet::new();
        loop {
            let is_guilty = |instruction: &&Instruction| {
                test(instruction)
                    || instruction.references().iter().any(|symbol| culprits.contains(symbol))
            };
            let guilty = self.module.functions.iter().flat_map(|function| {
                function
                    .instructions()
                    .filter(is_guilty)
                    .map(move |instruction| (function, instruction))
            });
            let guilty: Vec<_> = guilty.collect();
            let places = guilty.iter().flat_map(|(_, instruction)| {
                std::iter::successors(instruction.debug, |&place| {
                    self.module.metadata.link(place, "inlinedAt")
                })
            });
            if let Some(location) = places.into_iter().find_map(|place| self.node(place)) {
                return Some(location);
            }
            let before = culprits.len();
            culprits.extend(guilty.iter().map(|(function, _)| &*function.symbol));
            if culprits.len() == before {
                return None;
            }
        }
    }

    pub(super) fn use_of(self, name: &str) -> Option<Location> {
        self.instruction(|instruction| {
            instruction.references().iter().any(|symbol| symbol.trim_matches('"') == name)
        })
    }

    /// Its declaration, or else a use of it.
    pub(super) fn global(self, global: &Global) -> Option<Location> {
        let variable = global.debug.and_then(|debug| self.module.metadata.link(debug, "var"));
        variable.and_then(|variable| self.node(variable)).or_else(|| self.use_of(&global.name()))
    }

    /// Its declaration, or else a call of it.
    pub(super) fn function(self, function: &Function) -> Option<Location> {
        function.debug.and_then(|debug| self.node(debug)).or_else(|| self.use_of(&function.name()))
    }

    /// Puts `error` at `location`, or for want of one at the first kernel.
    pub(super) fn place(self, error: Diagnostic, location: Option<Location>) -> Diagnostic {
        let mut kernels = self.module.functions.iter().filter(|function| function.is_kernel());
        match location.or_else(|| kernels.find_map(|kernel| self.function(kernel))) {
            Some(location) => error.at(location),
            None => error,
        }
    }

    fn node(self, node: Id) -> Option<Location> {
        let metadata = &self.module.metadata;
        let file = self.stage.original(&metadata.path(metadata.file_of(node)?)?)?;
        let line = metadata.number(node, "line").filter(|&line| line > 0)?;
        Some(Location::at(
            &file.path,
            &file.bytes,
            line,
            metadata.number(node, "column").unwrap_or(1),
        ))
    }
}
