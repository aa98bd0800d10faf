//! Attributes code that nvcc inlined from a header to the line of its call, as our own compiler
//! does for a library.

use std::collections::HashMap;
use std::sync::Arc;

use zigkernel_ptx::{Listing, Module};

use crate::program::Program;

fn is_header(path: &str) -> bool {
    path.contains("/include/") && !path.ends_with(".zig")
}

pub(super) fn move_to_callers(program: &mut Program, module: &Module<'_>) {
    if !module.files.values().any(|path| is_header(path)) {
        return;
    }
    let files: HashMap<_, Arc<str>> =
        module.files.iter().map(|(&number, path)| (number, path.as_str().into())).collect();
    let mut places = Listing::read(&program.ptx)
        .places_outside(|file| files.get(&file).is_some_and(|path| is_header(path)));
    places.retain(|(_, place)| place.line > 0);
    for block in program.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for step in block.steps.iter_mut().chain(block.exit.as_mut().map(|exit| &mut exit.step)) {
            let before =
                &places[..places.partition_point(|&(line, _)| line <= step.origin.ptx_line)];
            if let (Some(_), Some((_, place))) = (&step.origin.source, before.last()) {
                step.origin.source =
                    files.get(&place.file).map(|path| (Arc::clone(path), place.line, place.column));
            }
        }
    }
}
