//! The 64-bit operations.

use super::contents::Line;
use crate::lanes::{LANES, Row, Words, words};
use crate::program::Wide;

/// Fast path for affine operands. Returns `None` unless the result is certain to be affine too.
#[inline(always)]
pub(super) fn of_lines(operation: Wide, [a, b, c]: [Line; 3]) -> Option<Line> {
    let flat = |value| (a.step | b.step == 0).then_some(Line::flat(value));
    match operation {
        Wide::Move => Some(a),
        Wide::Add => Some(a.plus(b)),
        Wide::Subtract => Some(a.plus(b.scaled(u64::MAX))),
        Wide::MultiplyAdd => Some(a.times(b)?.plus(c)),
        // An index this small cannot wrap, and is the same whether signed or unsigned.
        Wide::WidenAndMultiplyAdd { .. }
            if (a.first | b.first) >> 30 | a.step >> 24 | b.step == 0 =>
        {
            Some(a.scaled(b.first).plus(c))
        }
        Wide::WidenAndMultiplyAdd { is_signed } => {
            Some(a.extended(is_signed)?.times(b.extended(is_signed)?)?.plus(c))
        }
        Wide::Extend { is_signed } => a.extended(is_signed),
        Wide::ShiftLeft => (b.step == 0).then(|| a.scaled(1u64.unbounded_shl(b.first as u32))),
        Wide::ShiftRight => flat(a.first.unbounded_shr(b.first as u32)),
        Wide::And if b == Line::flat(u32::MAX.into()) => a.extended(false),
        Wide::And => flat(a.first & b.first),
        Wide::Or => flat(a.first | b.first),
        Wide::Xor => flat(a.first ^ b.first),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn of_rows(operation: Wide, [a, b, c]: [&Row; 3]) -> Row {
    macro_rules! by_halves {
        ($operator:tt) => {
            Row { low: words(|lane| a.low[lane] $operator b.low[lane]), high: words(|lane| a.high[lane] $operator b.high[lane]) }
        };
    }
    macro_rules! floats {
        (|$x:ident, $y:ident, $z:pat_param| $result:expr) => {
            Row::from_fn(|lane| {
                let float = |row: &Row| f64::from_bits(row.get(lane));
                let ($x, $y, $z) = (float(a), float(b), float(c));
                f64::to_bits($result)
            })
        };
    }
    match operation {
        Wide::Move => *a,
        Wide::Add => sum(a, b),
        Wide::Subtract => Row::from_fn(|lane| a.get(lane).wrapping_sub(b.get(lane))),
        Wide::MultiplyAdd => {
            Row::from_fn(|lane| a.get(lane).wrapping_mul(b.get(lane)).wrapping_add(c.get(lane)))
        }
        // Typically an index times an element size. Using 32-bit halves vectorises better.
        Wide::WidenAndMultiplyAdd { is_signed: false } => {
            let mut bits = [0; 2];
            for lane in 0..LANES {
                bits = [bits[0] | a.low[lane], bits[1] | b.low[lane]];
            }
            let low = words(|lane| a.low[lane].wrapping_mul(b.low[lane]));
            let is_small = bits[0].checked_mul(bits[1]).is_some();
            sum(
                &Row {
                    low,
                    high: if is_small { [0; LANES] } else { high_products(&a.low, &b.low) },
                },
                c,
            )
        }
        Wide::WidenAndMultiplyAdd { is_signed: true } => Row::from_fn(|lane| {
            c.get(lane)
                .wrapping_add_signed(i64::from(a.low[lane] as i32) * i64::from(b.low[lane] as i32))
        }),
        Wide::Extend { is_signed: false } => Row { low: a.low, high: [0; LANES] },
        Wide::Extend { is_signed: true } => {
            Row { low: a.low, high: words(|lane| (a.low[lane] as i32 >> 31) as u32) }
        }
        Wide::ShiftLeft => Row::from_fn(|lane| a.get(lane).unbounded_shl(b.low[lane])),
        Wide::ShiftRight => Row::from_fn(|lane| a.get(lane).unbounded_shr(b.low[lane])),
        Wide::And => by_halves!(&),
        Wide::Or => by_halves!(|),
        Wide::Xor => by_halves!(^),
        Wide::AddFloats => floats!(|x, y, _| x + y),
        Wide::SubtractFloats => floats!(|x, y, _| x - y),
        Wide::MultiplyFloats => floats!(|x, y, _| x * y),
        Wide::MultiplyAddFloats => floats!(|x, y, z| x.mul_add(y, z)),
    }
}

#[inline(always)]
fn sum(a: &Row, b: &Row) -> Row {
    let low = words(|lane| a.low[lane].wrapping_add(b.low[lane]));
    let carry = |lane: usize| u32::from(low[lane] < a.low[lane]);
    Row {
        low,
        high: words(|lane| a.high[lane].wrapping_add(b.high[lane]).wrapping_add(carry(lane))),
    }
}

#[inline(never)]
fn high_products(a: &Words, b: &Words) -> Words {
    words(|lane| ((u64::from(a[lane]) * u64::from(b[lane])) >> 32) as u32)
}
