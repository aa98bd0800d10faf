//! Makes `@floatFromInt` give infinity for an integer beyond the float's range.
//!
//! LLVM's code for integers of more than 128 bits lets the exponent run into the sign. So the
//! integer is first clamped to the smallest power of two that is infinite as a float.
//!
//! ```text
//! %y = uitofp i256 %x to float
//!     ↓
//! %limit = shl i256 1, 128
//! %clamped = call i256 @llvm.umin(i256 %x, i256 %limit)
//! %y = uitofp i256 %clamped to float
//! ```

use zigkernel_llvm_ir::{
    BinaryOp, Builder, CastOp, FloatType, Instruction, Module, Operand, Operation, Symbol, Type,
};

use crate::passes::context::Context;
use crate::passes::error::{PassError, Result};

pub(crate) fn run(module: &mut Module, _: &Context<'_>) -> Result {
    module.definitions_mut().try_for_each(|function| function.edit(clamp))
}

fn clamp(instruction: &mut Instruction, builder: &mut Builder) -> Result {
    let Operation::Cast { op: op @ (CastOp::SiToFp | CastOp::UiToFp), value, to, .. } =
        &mut instruction.operation
    else {
        return Ok(());
    };
    let (&Type::Integer(bits), &Type::Float(float)) = (value.ty.lane(), to.lane()) else {
        return Err(PassError::unexpected(format_args!("`{op}` from {} to {to}", value.ty)));
    };
    let (exponent, is_signed) = (infinite_exponent(float), *op == CastOp::SiToFp);
    if bits <= exponent + u32::from(is_signed) {
        return Ok(());
    }

    let limits =
        if is_signed { &[("llvm.smax", -1), ("llvm.smin", 1)][..] } else { &[("llvm.umin", 1)] };
    for &(intrinsic, sign) in limits {
        let constant = |number| Operand::integer(&value.ty, number);
        let limit = builder.binary(BinaryOp::Shl, constant(sign), constant(exponent.into()));
        *value = builder.call(value.ty.clone(), Symbol::new(intrinsic), vec![value.clone(), limit]);
    }
    Ok(())
}

/// Two to this power is infinite. LLVM converts to the 16-bit floats by way of `float`.
fn infinite_exponent(float: FloatType) -> u32 {
    match float {
        FloatType::Half | FloatType::BFloat | FloatType::Float => 128,
        FloatType::Double | FloatType::DoubleDouble => 1024,
        FloatType::X87 | FloatType::Quad => 16384,
    }
}
