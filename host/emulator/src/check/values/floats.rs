//! Finds the lanes of a register that hold a NaN or an infinity.

use zigkernel_ptx::Type;

use crate::lanes::{Mask, mask_where};
use crate::machine::Registers;
use crate::program::Register;

/// Returns the lanes that hold an infinity or a NaN, and the lanes that hold a NaN.
#[inline]
pub(super) fn unusual(registers: &Registers<'_>, register: Register, ty: Type) -> (Mask, Mask) {
    let (sign, infinity): (u32, u32) = match ty.element() {
        Type::F16 => (1 << 15, 0x7c00),
        Type::Bf16 => (1 << 15, 0x7f80),
        Type::F32 => (1 << 31, 0x7f80_0000),
        Type::F64 => (1 << 31, 0x7ff0_0000),
        _ => return (0, 0),
    };
    let words = registers[register].half(ty == Type::F64);
    let second = if ty.element() == ty { 0 } else { 16 };
    // Fast path for finite values: adding 1 to the exponent carries into the sign bit only if the
    // exponent is all ones.
    let carry = |word: u32| (word & infinity) + (1 << infinity.trailing_zeros());
    if words.iter().fold(0, |all, &word| all | carry(word) | carry(word >> second)) & sign == 0 {
        return (0, 0);
    }
    let magnitude =
        |lane: usize| (words[lane] & (sign - 1)).max(words[lane] >> second & (sign - 1)) as i32;
    (
        mask_where(|lane| magnitude(lane) >= infinity as i32),
        mask_where(|lane| magnitude(lane) > infinity as i32),
    )
}

/// Like `unusual`, for the union over several registers.
#[inline]
pub(super) fn any_unusual(
    registers: &Registers<'_>,
    floats: impl Iterator<Item = (Register, Type)>,
) -> (Mask, Mask) {
    floats
        .map(|(register, ty)| unusual(registers, register, ty))
        .fold((0, 0), |all, own| (all.0 | own.0, all.1 | own.1))
}
