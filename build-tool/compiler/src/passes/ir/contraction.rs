//! Lets `a * b + c` become one fused multiply-add, as nvcc does.
//!
//! Only in the user's files: the standard library's float code counts on every rounding.

use zigkernel_llvm_ir::{BinaryOp, Flag, Function, Module, Operation};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, context: &Context<'_>) -> Result {
    use BinaryOp::{FAdd, FMul, FSub};

    for instruction in module.functions.iter_mut().flat_map(Function::instructions_mut) {
        if let Operation::Binary { op: FAdd | FSub | FMul, flags, .. }
        | Operation::Negate { flags, .. } = &mut instruction.operation
            && context.user_files.wrote(&module.nodes, &instruction.attachments)
        {
            flags.insert(Flag::Contract);
        }
    }
    Ok(())
}
