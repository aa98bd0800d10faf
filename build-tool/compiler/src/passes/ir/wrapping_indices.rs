//! Keeps the wrap of a narrow number that becomes part of an address.
//!
//! To share one address among several loads, the back end moves constants out of an index. It also does
//! so across a sum that wraps and across a truncation, but not across a `freeze`.
//!
//! ```text
//! %sum = add i8 %x, 2
//! %index = sext i8 %sum to i64
//!     ↓
//! %sum = add i8 %x, 2
//! %whole = freeze i8 %sum
//! %index = sext i8 %whole to i64
//! ```

use std::collections::HashMap;

use zigkernel_llvm_ir::{BinaryOp, CastOp, Flag, Flags, Function, Local, Module, Operation, Value};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for function in module.definitions_mut() {
        let sums = sums_in(function);
        function.edit(|instruction, builder| -> Result {
            if let Operation::Cast { op, flags, value, .. } = &mut instruction.operation
                && let Value::Local(name) = &value.value
                && sums.get(name).is_some_and(|&sum| may_wrap(sum, *op, *flags))
            {
                *value = builder.freeze(value.clone());
            }
            Ok(())
        })?;
    }
    Ok(())
}

/// The results in which LLVM looks for a constant term, each with its flags.
fn sums_in(function: &Function) -> HashMap<Local, Flags> {
    use BinaryOp::{Add, Or, Sub, Xor};

    let sums = function.instructions().filter_map(|instruction| match instruction.operation {
        Operation::Binary { op: Add | Sub | Or | Xor, flags, .. } => {
            Some((instruction.result.clone()?, flags))
        }
        _ => None,
    });
    sums.collect()
}

fn may_wrap(sum: Flags, cast: CastOp, cast_flags: Flags) -> bool {
    match cast {
        CastOp::SExt => !sum.contains(Flag::NoSignedWrap),
        CastOp::Trunc => {
            !cast_flags.contains(Flag::NoSignedWrap) || !cast_flags.contains(Flag::NoUnsignedWrap)
        }
        _ => false,
    }
}
