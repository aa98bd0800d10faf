//! Integer arithmetic.

use zigkernel_ptx::Type;

use super::D;
use crate::program::{DecodeError, Decoded, Source};

pub(super) fn arithmetic(d: D, opcode: &str, ty: Type) -> Decoded {
    if d.flag("cc") {
        return carry_chain(d, opcode, ty, Source::constant(0), true);
    }
    // The low bits of a sum or a product do not depend on the width or the sign.
    match opcode {
        "add" | "sub" if ty == Type::S32 && d.flag("sat") => {
            let sign = if opcode == "add" { 1 } else { -1 };
            d.map(ty, move |[a, b]: [i32; 2]| saturate(i64::from(a) + sign * i64::from(b)))
        }
        "add" => d.map(ty, |[a, b]: [u64; 2]| a.wrapping_add(b)),
        "sub" => d.map(ty, |[a, b]: [u64; 2]| a.wrapping_sub(b)),
        "neg" => d.map(ty, |[a]: [u64; 1]| a.wrapping_neg()),
        "mul" | "mad" => multiply(d, opcode, ty),
        "min" => by_integer_type!(ty, T, d.map(ty, |[a, b]: [T; 2]| a.min(b))),
        "max" => by_integer_type!(ty, T, d.map(ty, |[a, b]: [T; 2]| a.max(b))),
        "abs" => by_type!(ty, T in [Type::S16 => i16, Type::S32 => i32, Type::S64 => i64], {
            d.map(ty, |[a]: [T; 1]| a.wrapping_abs())
        }),
        // The ISA leaves division by zero unspecified. All ones is hard to mistake for a result.
        "div" => by_integer_type!(
            ty,
            T,
            d.map(ty, |[a, b]: [T; 2]| if b == 0 { !0 } else { a.wrapping_div(b) })
        ),
        "rem" => by_integer_type!(
            ty,
            T,
            d.map(ty, |[a, b]: [T; 2]| if b == 0 { !0 } else { a.wrapping_rem(b) })
        ),
        _ => Err(DecodeError::Unsupported),
    }
}

fn saturate(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

fn multiply(d: D, opcode: &str, ty: Type) -> Decoded {
    let part = d.require(&["lo", "hi", "wide"])?;
    let to = d.destination()?;
    let [a, b] = d.sources(ty)?;
    let addend = if opcode == "mad" { d.source(ty)? } else { Source::constant(0) };
    match part {
        "lo" if ty.bits() <= 32 => {
            d.assign(to, [a, b, addend], |[a, b, c]: [u32; 3]| a.wrapping_mul(b).wrapping_add(c))
        }
        "lo" => {
            d.assign(to, [a, b, addend], |[a, b, c]: [u64; 3]| a.wrapping_mul(b).wrapping_add(c))
        }
        "wide" => {
            by_type!(ty, T in [Type::U16 => u16, Type::U32 => u32, Type::S16 => i16, Type::S32 => i32], {
                d.assign(to, [a, b, addend], |[a, b, c]: [i64; 3]| i64::from(a as T).wrapping_mul((b as T).into()).wrapping_add(c))
            })
        }
        _ => {
            let high = high_product(d, ty, [a, b])?;
            if opcode == "mad" && ty == Type::S32 && d.flag("sat") {
                return d.assign(to, [high, addend], |[a, b]: [i32; 2]| a.saturating_add(b));
            }
            d.assign(to, [high, addend], |[a, b]: [u64; 2]| a.wrapping_add(b))
        }
    }
}

fn high_product(d: D, ty: Type, factors: [Source; 2]) -> Decoded<Source> {
    by_integer_type!(ty, T, {
        Ok(d.compute(factors, |[a, b]: [T; 2]| {
            (i128::from(a).wrapping_mul(b.into()) >> T::BITS) as T
        }))
    })
}

/// `addc`, `subc` and `madc`.
pub(super) fn with_carry_in(d: D, opcode: &str) -> Decoded {
    let (ty, carry, writes_carry) = (d.ty()?, d.carry(), d.flag("cc"));
    carry_chain(d, opcode, ty, carry.into(), writes_carry)
}

fn carry_chain(d: D, opcode: &str, ty: Type, carry_in: Source, writes_carry: bool) -> Decoded {
    let to = d.destination()?;
    let [mut a, mut b] = d.sources(ty)?;
    match opcode {
        "add" | "sub" => {}
        "mad" => {
            a = match d.require(&["lo", "hi"])? {
                "lo" => d.compute([a, b], |[a, b]: [u64; 2]| a.wrapping_mul(b)),
                _ => high_product(d, ty, [a, b])?,
            };
            b = d.source(ty)?;
        }
        _ => return Err(DecodeError::Unsupported),
    }

    let (subtracts, bits) = (opcode == "sub", ty.bits().min(64));
    let exact = move |[a, b, carry]: [u64; 3]| {
        let unsigned = |value: u64| i128::from(value & u64::MAX >> (64 - bits));
        let other = unsigned(b) + i128::from(carry & 1);
        if subtracts { unsigned(a) - other } else { unsigned(a) + other }
    };
    let sources = [a, b, carry_in];
    let result = d.compute(sources.clone(), move |operands| exact(operands) as u64);
    if writes_carry {
        let carry = d.carry();
        d.assign(carry, sources, move |operands| exact(operands) >> bits != 0)?;
    }
    d.copy(to, result)
}

/// `dp4a`
pub(super) fn dot_product(d: D) -> Decoded {
    let signed = [d.ty()?, d.ty()?].map(Type::is_signed);
    d.map(Type::B32, move |[a, b, sum]: [u32; 3]| {
        let widen = |byte: u8, signed| if signed { byte as i8 as u32 } else { byte.into() };
        let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
        pairs.fold(sum, |sum, (a, b)| {
            sum.wrapping_add(widen(a, signed[0]).wrapping_mul(widen(b, signed[1])))
        })
    })
}
