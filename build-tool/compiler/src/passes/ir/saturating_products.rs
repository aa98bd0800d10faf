//! Works out `*|` of one-bit numbers, which LLVM's back end never finishes.
//!
//! ```text
//! %product = call i1 @llvm.umul.fix.sat.i1(i1 %x, i1 %y, i32 0)
//!     ↓
//! %product = and i1 %x, %y
//! ```

use zigkernel_llvm_ir::{BinaryOp, Module, Operation, Type, Value};

use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    for instruction in module.instructions_mut() {
        let call = instruction.as_call().filter(|call| *call.ty.lane() == Type::Integer(1));
        let Some(call) = call else { continue };
        let right = match (call.intrinsic(), &call.arguments[..]) {
            (Some("umul.fix.sat"), [_, right, _]) => right.operand.value.clone(),
            // The only product that is not 0 is -1 × -1, which saturates to 0.
            (Some("smul.fix.sat"), [_, _, _]) => Value::Zero,
            (Some("umul.fix.sat" | "smul.fix.sat"), _) => {
                return Err(PassError::unexpected("this form of a saturating product"));
            }
            _ => continue,
        };
        let (flags, left) = (Default::default(), call.arguments[0].operand.clone());
        instruction.operation = Operation::Binary { op: BinaryOp::And, flags, left, right };
    }
    Ok(())
}
