//! Keeps each safety check's own line.
//!
//! Two failed checks of one kind are the same code, which LLVM would merge into one with no line.

use crate::ir::Module;

pub(super) fn run(module: &mut Module) {
    let instructions = module.functions.iter_mut().flat_map(|function| function.instructions_mut());
    let is_handler = |callee: &str| callee.trim_start_matches('"').starts_with("panic.");
    for call in instructions.filter(|call| call.callee().is_some_and(is_handler)) {
        call.add_call_attribute("nomerge");
    }
}
