//! Integer arithmetic.

use zigkernel_ptx::Type;

use super::D;
use crate::program::{DecodeError, Decoded, Source};

pub(super) fn arithmetic(d: D, opcode: &str, ty: Type) -> Decoded {
    if d.flag("cc") {
        return carry_chain(d, opcode, ty, Source::constant((opcode == "sub").into()), true);
    }
    if ty.element() != ty || d.has("relu") {
        return by_elements(d, opcode, ty);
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

/// The forms for packed pairs, and those with `.relu`.
fn by_elements(d: D, opcode: &str, ty: Type) -> Decoded {
    let operation: fn(i128, i128) -> i128 = match opcode {
        "add" => |a, b| a + b,
        "min" => i128::min,
        "max" => i128::max,
        _ => return Err(DecodeError::Unsupported),
    };
    let least = if d.flag("relu") { 0 } else { i128::MIN };
    by_integer_type!(
        ty.element(),
        T,
        d.map_elements(ty, move |[a, b]| operation((a as T).into(), (b as T).into()).max(least)
            as u64)
    )
}

/// `mul24` and `mad24`
pub(super) fn multiply_24(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
    let shift = if d.require(&["lo", "hi"])? == "hi" { 16 } else { 0 };
    let to = d.destination()?;
    let [a, b] = d.sources(ty)?;
    let addend = if opcode == "mad24" { d.source(ty)? } else { Source::constant(0) };
    let narrow = move |value: i32| {
        if ty.is_signed() { i64::from(value << 8 >> 8) } else { i64::from(value & 0xff_ffff) }
    };
    d.assign(to, [a, b, addend], move |[a, b, c]: [i32; 3]| {
        (((narrow(a) * narrow(b)) >> shift) as i32).wrapping_add(c)
    })
}

/// `sad`
pub(super) fn absolute_difference(d: D) -> Decoded {
    let ty = d.ty()?;
    by_integer_type!(
        ty,
        T,
        d.map(ty, |[a, b, c]: [T; 3]| c.wrapping_add(a.max(b).wrapping_sub(a.min(b))))
    )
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

/// A subtraction adds the complement, so its flag is set when it did *not* borrow. The ISA does not
/// say so, but nvcc's 128-bit division reads the flag of a `subc` with an `addc`.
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
        let unsigned = |value: u64| u128::from(value & u64::MAX >> (64 - bits));
        unsigned(a) + unsigned(if subtracts { !b } else { b }) + u128::from(carry & 1)
    };
    let sources = [a, b, carry_in];
    let result = d.compute(sources.clone(), move |operands| exact(operands) as u64);
    if writes_carry {
        let carry = d.carry();
        d.assign(carry, sources, move |operands| exact(operands) >> bits != 0)?;
    }
    d.copy(to, result)
}

/// `dp4a`, and `dp2a`, which takes the halves of `a` with two of the bytes of `b`.
pub(super) fn dot_product(d: D, opcode: &str) -> Decoded {
    let first_byte = if opcode == "dp2a" && d.require(&["lo", "hi"])? == "hi" { 2 } else { 0 };
    let count = if opcode == "dp2a" { 2 } else { 4 };
    let signed = [d.ty()?, d.ty()?].map(Type::is_signed);
    let field = |word: u32, index: u32, bits: u32, signed: bool| {
        let top = word << (32 - bits * (index + 1));
        if signed { (top as i32 >> (32 - bits)) as u32 } else { top >> (32 - bits) }
    };
    d.map(Type::B32, move |[a, b, sum]: [u32; 3]| {
        let product = |n| {
            field(a, n, 32 / count, signed[0]).wrapping_mul(field(b, first_byte + n, 8, signed[1]))
        };
        (0..count).map(product).fold(sum, u32::wrapping_add)
    })
}
