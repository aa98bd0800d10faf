//! Lets the constant in `x[i - 1]` become part of the load's address.
//!
//! Zig says that 32-bit arithmetic does not wrap, but LLVM forgets that of a subtraction, and must
//! then compute and widen each such index by itself. So the constant is taken off after widening.
//!
//! ```text
//! %before = sub nuw i32 %i, 1
//! %index = zext i32 %before to i64
//!     ↓
//! %wide = zext i32 %i to i64
//! %index = sub nuw nsw i64 %wide, 1
//! ```

use std::collections::HashMap;

use zigkernel_llvm_ir::{
    BinaryOp, CastOp, Flag, Flags, Instruction, Local, Module, Operand, Operation, Type, Value,
};

use crate::passes::context::Context;
use crate::passes::error::Result;

/// `value - constant`
struct Difference {
    value: Operand,
    constant: i64,
}

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for function in module.definitions_mut() {
        let differences: HashMap<_, _> = function.instructions().filter_map(difference).collect();
        function.edit(|instruction, builder| -> Result {
            if let Operation::Cast { op: CastOp::ZExt, value, to, .. } = &instruction.operation
                && let Value::Local(narrow) = &value.value
                && let Some(Difference { value, constant }) = differences.get(narrow)
            {
                instruction.operation = Operation::Binary {
                    op: BinaryOp::Sub,
                    flags: Flags::from_iter([Flag::NoUnsignedWrap, Flag::NoSignedWrap]),
                    left: builder.cast(CastOp::ZExt, value.clone(), to.clone()),
                    right: Value::Integer(*constant),
                };
            }
            Ok(())
        })?;
    }
    Ok(())
}

fn difference(instruction: &Instruction) -> Option<(Local, Difference)> {
    match instruction.operation {
        Operation::Binary {
            op: BinaryOp::Sub,
            flags,
            ref left,
            right: Value::Integer(constant @ 0..),
        } if flags.contains(Flag::NoUnsignedWrap) && left.ty == Type::Integer(32) => {
            Some((instruction.result.clone()?, Difference { value: left.clone(), constant }))
        }
        _ => None,
    }
}
