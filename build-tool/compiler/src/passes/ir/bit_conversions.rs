//! Converts a float to an integer of one bit by way of a wider one. LLVM's own code tests whether the
//! float's bits are zero, which is the opposite, and wrong for a fraction either way.
//!
//! ```text
//! %bit = fptoui float %x to i1
//!     ↓
//! %wide = fptoui float %x to i32
//! %bit = trunc i32 %wide to i1
//! ```

use zigkernel_llvm_ir::{CastOp, Module, Operation, Type};

use crate::passes::context::Context;
use crate::passes::error::Result;

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.edit(|instruction, builder, _| {
        if let Operation::Cast { op: op @ (CastOp::FpToUi | CastOp::FpToSi), value, to, .. } =
            &mut instruction.operation
            && *to.lane() == Type::Integer(1)
        {
            *value = builder.cast(*op, value.clone(), to.with_lane(Type::Integer(32)));
            *op = CastOp::Trunc;
        }
        Ok(())
    })
}
