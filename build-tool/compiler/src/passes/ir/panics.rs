//! Keeps each safety check's own line.
//!
//! Two failed checks of one kind are the same code, which LLVM would merge into one with no line.

use zigkernel_llvm_ir::{Attribute, Instruction, Module};

use crate::passes::context::Context;
use crate::passes::error::Result;
use crate::zig_name::ZigName;

/// The file of the device library that has the handlers.
const HANDLERS: &str = "panic";

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for call in module.instructions_mut().filter_map(Instruction::as_call_mut) {
        if call.symbol().and_then(ZigName::of).is_some_and(|callee| callee.is_within(HANDLERS)) {
            call.attributes.push(Attribute::keyword("nomerge"));
        }
    }
    Ok(())
}
