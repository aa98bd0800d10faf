//! The 32-bit operations.

use super::contents::Line;
use crate::lanes::{Words, words};
use crate::number::{canonical, flush, single_to_half};
use crate::program::Narrow;
use crate::simd::halves_to_singles;

/// Fast path for affine operands. Returns `None` unless the result is certain to be affine too.
#[inline(always)]
pub(super) fn of_lines(operation: Narrow, [a, b, c]: [Line; 3]) -> Option<Line> {
    let (x, y) = (a.first as u32, b.first as u32);
    let flat = |value: u32| ((a.step | b.step) as u32 == 0).then_some(Line::flat(value.into()));
    match operation {
        Narrow::Move => Some(a),
        Narrow::Add => Some(a.plus(b)),
        Narrow::Subtract => Some(a.plus(b.scaled(u64::MAX))),
        Narrow::MultiplyAdd => Some(a.times(b)?.plus(c)),
        Narrow::ShiftLeft => (b.step == 0).then(|| a.scaled(1u32.unbounded_shl(y).into())),
        // This mask and the shift below give the lane and warp index of a thread index.
        Narrow::And if b.step == 0 && y & y.wrapping_add(1) == 0 => {
            let first = u64::from(x & y);
            let line = Line { first, step: a.step as u32 as u64 };
            (line.at(31) <= y.into()).then_some(line)
        }
        Narrow::ShiftRight { is_signed: false } if b.step == 0 => {
            let last = a.extended(false)?.at(31) as u32;
            (x.unbounded_shr(y) == last.unbounded_shr(y))
                .then(|| Line::flat(x.unbounded_shr(y).into()))
        }
        Narrow::ShiftRight { is_signed: true } => flat((x as i32).unbounded_shr(y) as u32),
        Narrow::And => flat(x & y),
        Narrow::Or => flat(x | y),
        Narrow::Xor => flat(x ^ y),
        Narrow::Extend { bits, is_signed } => flat(extend(x, bits, is_signed)),
        Narrow::Extreme { wants_max, is_signed } => flat(extreme(x, y, wants_max, is_signed)),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn of_rows(operation: Narrow, [a, b, c]: [&Words; 3]) -> Words {
    macro_rules! integers {
        (|$x:ident, $y:pat_param| $result:expr) => {
            words(|lane| {
                let ($x, $y) = (a[lane], b[lane]);
                $result
            })
        };
    }
    macro_rules! floats {
        (|$x:ident, $y:pat_param| $result:expr) => {
            integers!(|x, y| {
                let ($x, $y) = (f32::from_bits(x), f32::from_bits(y));
                canonical($result).to_bits()
            })
        };
    }
    match operation {
        Narrow::Move => *a,
        Narrow::Add => integers!(|x, y| x.wrapping_add(y)),
        Narrow::Subtract => integers!(|x, y| x.wrapping_sub(y)),
        Narrow::MultiplyAdd => words(|lane| a[lane].wrapping_mul(b[lane]).wrapping_add(c[lane])),
        Narrow::ShiftLeft => integers!(|x, y| x.unbounded_shl(y)),
        Narrow::ShiftRight { is_signed: false } => integers!(|x, y| x.unbounded_shr(y)),
        Narrow::ShiftRight { is_signed: true } => integers!(|x, y| (x as i32 >> y.min(31)) as u32),
        Narrow::And => integers!(|x, y| x & y),
        Narrow::Or => integers!(|x, y| x | y),
        Narrow::Xor => integers!(|x, y| x ^ y),
        Narrow::Extreme { wants_max, is_signed } => {
            integers!(|x, y| extreme(x, y, wants_max, is_signed))
        }
        Narrow::Extend { bits, is_signed } => integers!(|x, _| extend(x, bits, is_signed)),
        Narrow::AddFloats => floats!(|x, y| x + y),
        Narrow::SubtractFloats => floats!(|x, y| x - y),
        Narrow::MultiplyFloats => floats!(|x, y| x * y),
        Narrow::MultiplyAddFloats => words(|lane| {
            let float = |words: &Words| f32::from_bits(words[lane]);
            canonical(float(a).mul_add(float(b), float(c))).to_bits()
        }),
        Narrow::DivideFloats => floats!(|x, y| x / y),
        Narrow::NegateFloat => floats!(|x, _| -x),
        Narrow::SquareRoot => floats!(|x, _| x.sqrt()),
        Narrow::ExtremeFloat { wants_max } => floats!(|x, y| extreme_float(x, y, wants_max)),
        Narrow::Flush => integers!(|x, _| flush(f32::from_bits(x)).to_bits()),
        Narrow::HalfToFloat => halves_to_singles(a),
        Narrow::FloatToHalf => integers!(|x, _| single_to_half(f32::from_bits(x))),
        Narrow::SignedToFloat => integers!(|x, _| (x as i32 as f32).to_bits()),
    }
}

#[inline(always)]
fn extend(value: u32, bits: u8, is_signed: bool) -> u32 {
    let (kept, sign) = (!(u32::MAX << bits), u32::from(is_signed) << (bits - 1));
    (value & kept ^ sign).wrapping_sub(sign)
}

#[inline(always)]
fn extreme(x: u32, y: u32, wants_max: bool, is_signed: bool) -> u32 {
    // Flipping these bits turns signed or unsigned `min` or `max` into an unsigned `min`.
    let flipped = u32::from(is_signed) << 31 ^ u32::from(wants_max).wrapping_neg();
    (x ^ flipped).min(y ^ flipped) ^ flipped
}

/// Returns the minimum or maximum. A number is preferred to a NaN, and −0 is less than +0.
#[inline(always)]
fn extreme_float(x: f32, y: f32, wants_max: bool) -> f32 {
    let is_less = (x < y) | (x == y) & x.is_sign_negative();
    if y.is_nan() | !x.is_nan() & (is_less != wants_max) { x } else { y }
}
