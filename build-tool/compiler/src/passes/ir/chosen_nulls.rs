//! Keeps a plain pointer null when it is chosen from null and an address on the stack, or in shared or constant
//! memory.
//!
//! LLVM would make the choice in that space, and convert null to it and back. ptxas keeps only 32 bits on the
//! way, so the result is the start of the space. LLVM leaves the choice alone if null is not a constant.
//!
//! ```text
//! %best = select i1 %found, ptr %slot, ptr null
//!     ↓
//! %null = freeze ptr null
//! %best = select i1 %found, ptr %slot, ptr %null
//! ```

use zigkernel_llvm_ir::{Builder, Function, Module, Operand, Operation, Type, Value};

use crate::nvptx::{CONSTANT, SHARED};
use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    let has_other_spaces =
        module.globals.iter().any(|each| [SHARED, CONSTANT].contains(&each.space));
    for function in module.definitions_mut() {
        // LLVM handles a choice among global addresses correctly, and the loads are faster if left
        // unchanged.
        if has_other_spaces || has_stack(function) {
            freeze_nulls(function);
        }
    }
    Ok(())
}

fn has_stack(function: &Function) -> bool {
    function.instructions().any(|each| matches!(each.operation, Operation::Alloca { .. }))
}

fn freeze_nulls(function: &mut Function) {
    let (mut builder, mut frozen) = (Builder::new(function), None);
    for instruction in function.instructions_mut() {
        if !matches!(instruction.operation, Operation::Select { .. } | Operation::Phi { .. }) {
            continue;
        }
        for (ty, value) in instruction.operation.operands_mut() {
            if ty == Type::POINTER && *value == Value::Null {
                let null = Operand { ty, value: Value::Null };
                *value = frozen.get_or_insert_with(|| builder.freeze(null)).value.clone();
            }
        }
    }
    builder.prepend_to(function);
}
