//! `f32` with a GPU's semantics. These functions are branchless, so loops over lanes vectorise.

const SIGN: u32 = 1 << 31;

/// The canonical NaN: the only one that a GPU's `f32` operations produce.
const NAN: u32 = 0x7fff_ffff;

/// The difference between the exponent biases of `f32` and `f16`, in an `f32`'s exponent field.
const REBIAS: u32 = (127 - 15) << 23;

#[inline(always)]
pub(crate) fn canonical(value: f32) -> f32 {
    f32::from_bits(if value.is_nan() { NAN } else { value.to_bits() })
}

/// Flushes a subnormal to zero, keeping its sign.
#[inline(always)]
pub(crate) fn flush(value: f32) -> f32 {
    let bits = value.to_bits();
    f32::from_bits(if bits & f32::INFINITY.to_bits() == 0 { bits & SIGN } else { bits })
}

#[inline(always)]
pub(crate) fn half_to_single(half: u32) -> f32 {
    let (sign, magnitude) = (half << 16 & SIGN, (half & 0x7fff) as i32);
    let subnormal = (magnitude as f32 * (1.0 / 16_777_216.0)).to_bits();
    let normal = ((magnitude as u32) << 13) + REBIAS;
    let finite = if magnitude < 0x400 { subnormal } else { normal };
    let number = if magnitude == 0x7c00 { f32::INFINITY.to_bits() } else { finite };
    f32::from_bits(if magnitude > 0x7c00 { NAN } else { sign | number })
}

/// Rounds to the nearest `f16`, with ties to even.
#[inline(always)]
pub(crate) fn single_to_half(value: f32) -> u32 {
    let (sign, magnitude) = (value.to_bits() >> 16 & 0x8000, value.abs());
    // Adding 0.5 rounds to a multiple of 2^-24, which is the spacing of `f16` subnormals.
    let subnormal = (magnitude + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let bits = magnitude.to_bits();
    let normal = bits.wrapping_sub(REBIAS).wrapping_add(0xfff + (bits >> 13 & 1)) >> 13;
    let number = if magnitude < 1.0 / 16_384.0 { subnormal } else { normal.min(0x7c00) };
    if value.is_nan() { 0x7fff } else { sign | number }
}
