//! Multiplies the lanes of an integer vector one by one.
//!
//! Where every lane is 0 or -1, the optimiser takes the product to be 0 or 1, even of an odd number.
//!
//! ```text
//! %product = call i8 @llvm.vector.reduce.mul.v3i8(<3 x i8> %v)
//!     ↓
//! %product = three `extractelement`s and two `mul`s
//! ```

use zigkernel_llvm_ir::{BinaryOp, Module, Operation};

use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.edit(|instruction, builder, _| {
        let call = instruction.as_call();
        let Some(call) = call.filter(|call| call.intrinsic() == Some("vector.reduce.mul")) else {
            return Ok(());
        };
        let vector = call.arguments.first().map(|argument| &argument.operand);
        let Some((vector, Some(len))) = vector.map(|vector| (vector, vector.ty.lane_count()))
        else {
            return Err(PassError::unexpected("a product of no vector"));
        };
        let mut product = builder.lane(vector, 0);
        for index in 1..len {
            let lane = builder.lane(vector, index);
            product = builder.binary(BinaryOp::Mul, product, lane);
        }
        instruction.operation = Operation::copy(product);
        Ok(())
    })
}
