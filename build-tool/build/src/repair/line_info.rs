//! Cuts the debug information down to lines in the user's files.
//!
//! With more than lines, the PTX says `.target …, debug`, which turns ptxas's optimiser off. Library
//! code takes the line of the user's call, where a fault in it is best reported, and so no path of
//! the build machine is left.

use std::collections::HashMap;

use super::UserFiles;
use crate::ir::{Id, Line, Metadata, Module, quote};

pub(super) fn run(module: &mut Module, user_files: &UserFiles) {
    let metadata = &mut module.metadata;
    let mut known = HashMap::new();
    for function in &mut module.functions {
        function
            .body
            .iter_mut()
            .for_each(|body| body.retain(|line| !matches!(line, Line::DebugRecord(_))));
        // LLVM gives the code of a function without a subprogram the location of the call.
        function.debug = function.debug.filter(|&subprogram| user_files.hold(metadata, subprogram));
        let has_lines = function.debug.is_some();
        for instruction in function.instructions_mut() {
            let location = instruction.debug.filter(|_| has_lines);
            instruction.debug = users_call(location, metadata, user_files, &mut known);
        }
    }
    module.globals.iter_mut().for_each(|global| global.debug = None);

    for unit in metadata.of_kind("DICompileUnit") {
        metadata.set_field(unit, "emissionKind", Some("DebugDirectivesOnly"));
        metadata.set_field(unit, "globals", None);
        metadata.set_field(unit, "enums", None);
    }
    for file in metadata.of_kind("DIFile") {
        let path = user_files.0.get(&file).map_or("library", String::as_str);
        // ptxas cannot read a quote in a path, even an escaped one.
        metadata.set_field(file, "filename", Some(&quote(&path.replace('"', "?"))));
        metadata.set_field(file, "directory", Some(&quote("")));
    }
}

/// The innermost place in a user's file, among `location` and those where it was inlined. An unrolled
/// loop asks for the same ones over and over, so the answers are kept in `known`.
fn users_call(
    location: Option<Id>,
    metadata: &Metadata,
    user_files: &UserFiles,
    known: &mut HashMap<Id, Option<Id>>,
) -> Option<Id> {
    let mut callers = std::iter::successors(location, |&each| metadata.link(each, "inlinedAt"));
    *known.entry(location?).or_insert_with(|| callers.find(|&each| user_files.hold(metadata, each)))
}
