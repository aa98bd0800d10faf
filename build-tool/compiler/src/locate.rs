//! Finds the line of the user's Zig that led to something in the IR or the PTX.

use std::collections::HashSet;

use camino::Utf8Path;
use zigkernel_llvm_ir::{Function, Global, Instruction, Module, NodeId, Nodes, Symbol, Walk};
use zigkernel_ptx::Listing;

use crate::diagnostic::{Diagnostic, Location};
use crate::files::normalize;
use crate::folders::Folders;
use crate::stage::Stage;
use crate::{debug_info, nvptx};

/// What an error is about. A name is a symbol, as the IR or the PTX spells it.
pub(crate) enum Origin {
    Place(Location),
    /// The declaration of a function or a global, or else a use of it.
    Declaration(String),
    Use(String),
    /// The first instruction that passes this test.
    Instruction(fn(&Instruction) -> bool),
    Unknown,
}

impl From<Option<Location>> for Origin {
    fn from(location: Option<Location>) -> Self {
        location.map_or(Self::Unknown, Self::Place)
    }
}

impl Origin {
    pub(crate) fn place(&self) -> Option<&Location> {
        if let Self::Place(location) = self { Some(location) } else { None }
    }
}

/// The Zig line for a line of PTX.
pub fn source_of(ptx: &Listing<'_>, line: u32, folders: &Folders) -> Option<Location> {
    let (file, place) = ptx.source_of(line)?;
    location_in(&folders.path_of(file), place.line as usize, place.column as usize)
}

/// The same for a location in IR that the `line_info` pass has been through.
pub(crate) fn source_of_node(nodes: &Nodes, node: NodeId, folders: &Folders) -> Option<Location> {
    let line = nodes.number(node, "line").filter(|&line| line > 0)?;
    let column = nodes.number(node, "column").unwrap_or(1);
    location_in(&folders.path_of(debug_info::path_of(nodes, node)?), line, column)
}

/// A place in a file, if that can be read.
pub fn location_in(file: &Utf8Path, line: usize, column: usize) -> Option<Location> {
    let path = normalize(file);
    Some(Location::at(&path, &std::fs::read(&path).ok()?, line, column))
}

pub(crate) struct Locator<'a> {
    /// The module as Zig emitted it, with all of its debug information.
    pub(crate) module: &'a Module,
    pub(crate) stage: &'a Stage<'a>,
}

impl Locator<'_> {
    /// Puts `error` at its origin, or at the first kernel if that cannot be found.
    pub(crate) fn place(&self, error: Diagnostic, origin: Origin) -> Diagnostic {
        let mut kernels = self.module.functions.iter().filter(|each| nvptx::is_kernel(each));
        match self.find(origin).or_else(|| kernels.find_map(|kernel| self.function(kernel))) {
            Some(location) => error.at(location),
            None => error,
        }
    }

    pub(crate) fn find(&self, origin: Origin) -> Option<Location> {
        match origin {
            Origin::Place(location) => Some(location),
            Origin::Declaration(name) => {
                let is_it = |symbol| nvptx::is_name_of(&name, symbol);
                match self.module.functions.iter().find(|function| is_it(&function.symbol)) {
                    Some(function) => self.function(function),
                    None => {
                        self.global(self.module.globals.iter().find(|each| is_it(&each.symbol))?)
                    }
                }
            }
            Origin::Use(name) => self.use_of(|symbol| nvptx::is_name_of(&name, symbol)),
            Origin::Instruction(test) => self.instruction(test),
            Origin::Unknown => None,
        }
    }

    /// The first instruction that passes `test`, or if that is in a library, a call that leads to it.
    pub(crate) fn instruction(&self, test: impl Fn(&Instruction) -> bool) -> Option<Location> {
        let mut library_functions = HashSet::new();
        loop {
            let known = library_functions.len();
            for function in &self.module.functions {
                for instruction in function.instructions() {
                    let is_on_the_way = |symbol| library_functions.contains(symbol);
                    if test(instruction) || instruction.symbols().iter().any(is_on_the_way) {
                        if let Some(location) = self.users_line(instruction) {
                            return Some(location);
                        }
                        library_functions.insert(function.symbol.clone());
                    }
                }
            }
            if library_functions.len() == known {
                return None;
            }
        }
    }

    fn users_line(&self, instruction: &Instruction) -> Option<Location> {
        let mut calls = debug_info::call_chain(&self.module.nodes, instruction.attachments.debug?);
        calls.find_map(|location| self.node(location))
    }

    pub(crate) fn use_of(&self, is_wanted: impl Fn(&Symbol) -> bool) -> Option<Location> {
        self.instruction(|instruction| instruction.symbols().iter().any(&is_wanted))
    }

    fn global(&self, global: &Global) -> Option<Location> {
        let declared = || self.node(self.module.nodes.link(global.attachments.debug?, "var")?);
        declared().or_else(|| self.use_of(|symbol| *symbol == global.symbol))
    }

    fn function(&self, function: &Function) -> Option<Location> {
        let declared = function.attachments.debug.and_then(|subprogram| self.node(subprogram));
        declared.or_else(|| self.use_of(|symbol| *symbol == function.symbol))
    }

    fn node(&self, node: NodeId) -> Option<Location> {
        let nodes = &self.module.nodes;
        let file = self.stage.original(&debug_info::path_of(nodes, node)?)?;
        let line = nodes.number(node, "line").filter(|&line| line > 0)?;
        let column = nodes.number(node, "column").unwrap_or(1);
        Some(Location::at(&file.path, &file.bytes, line, column))
    }
}
