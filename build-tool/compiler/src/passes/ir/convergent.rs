//! Keeps barriers and shuffles where the author put them.
//!
//! Unless a call is `convergent`, LLVM may copy it into both arms of a branch, or sink it into one.
//! A barrier that some threads reach in one copy and some in the other never opens. Zig marks
//! nothing, so every function and every call of assembly is marked here, as clang does for CUDA.
//! LLVM takes the mark off again wherever it finds no such operation.

use zigkernel_llvm_ir::{Attribute, Instruction, Module};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for function in &mut module.functions {
        if function.symbol.intrinsic().is_none() {
            function.attributes.push(Attribute::keyword("convergent"));
        }
    }
    for call in module.instructions_mut().filter_map(Instruction::as_call_mut) {
        // Any other call takes the mark from its callee.
        if call.symbol().is_none() {
            call.attributes.push(Attribute::keyword("convergent"));
        }
    }
    Ok(())
}
