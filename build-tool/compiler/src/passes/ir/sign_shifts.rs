//! Keeps the sign of a number that is shifted into its sign bit and then widened.
//!
//! If LLVM knows that the shift does not overflow, it multiplies by 2³¹ as it widens. But it takes
//! that factor as an `i32`, where it is negative.
//!
//! ```text
//! %y = shl nsw i32 %x, 31
//!     ↓
//! %y = shl i32 %x, 31
//! ```

use zigkernel_llvm_ir::{BinaryOp, Flag, Module, Operation, Type, Value};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for instruction in module.instructions_mut() {
        if let Operation::Binary { op: BinaryOp::Shl, flags, left, right } =
            &mut instruction.operation
            && !stops_short_of_the_sign(&left.ty, right)
        {
            flags.remove(Flag::NoSignedWrap);
        }
    }
    Ok(())
}

/// The back end may yet find a count to be constant, or take a vector apart.
fn stops_short_of_the_sign(ty: &Type, count: &Value) -> bool {
    matches!((ty, count), (&Type::Integer(bits), &Value::Integer(count)) if count + 1 < bits.into())
}
