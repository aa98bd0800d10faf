//! Numeric literals.

use zigkernel_ptx::{Operand, Type};

/// Returns the bits of a literal that is used as a `ty`.
pub(super) fn literal(operand: &Operand<'_>, ty: Type) -> Option<u64> {
    Some(match (operand, ty) {
        (&Operand::Int(value), Type::Pred) => (value != 0).into(),
        (&Operand::Int(value), Type::F32) => (value as i64 as f32).to_bits().into(),
        (&Operand::Int(value), Type::F64) => (value as i64 as f64).to_bits(),
        (&Operand::F32(bits), Type::F64) => f64::from(f32::from_bits(bits)).to_bits(),
        (&Operand::F64(bits), Type::F32) => (f64::from_bits(bits) as f32).to_bits().into(),
        (&Operand::F32(bits), _) => bits.into(),
        (&Operand::Int(bits) | &Operand::F64(bits), _) => bits,
        _ => return None,
    })
}
