//! Integer arithmetic.

use zigkernel_ptx::Type;

use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::decode::lanewise::by_width;
use crate::program::{Narrow, Operation, Register, Rule, Wide};

pub(super) fn arithmetic(d: D, opcode: &str, ty: Type) -> Decoded {
    if d.flag("cc") {
        let carry_in = d.constant((opcode == "sub").into());
        return carry_chain(d, opcode, ty, carry_in, true);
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
        "add" => d.apply(by_width(ty, Narrow::Add, Wide::Add), ty, 2),
        "sub" => d.apply(by_width(ty, Narrow::Subtract, Wide::Subtract), ty, 2),
        "neg" => {
            let (to, operands) = (d.destination()?, [d.constant(0), d.source(ty)?]);
            d.operate(by_width(ty, Narrow::Subtract, Wide::Subtract), to, &operands)
        }
        "mul" | "mad" => multiply(d, opcode, ty),
        "min" | "max" if ty.bits() == 32 => {
            let extreme = Narrow::Extreme { wants_max: opcode == "max", is_signed: ty.is_signed() };
            d.apply(Operation::Narrow(extreme), ty, 2)
        }
        "min" => by_integer_type!(ty, T, d.map(ty, |[a, b]: [T; 2]| a.min(b))),
        "max" => by_integer_type!(ty, T, d.map(ty, |[a, b]: [T; 2]| a.max(b))),
        "abs" => by_type!(ty, T in [Type::S16 => i16, Type::S32 => i32, Type::S64 => i64], {
            d.map(ty, |[a]: [T; 1]| a.wrapping_abs())
        }),
        "div" | "rem" => divide(d, ty, opcode == "rem"),
        _ => Err(DecodeError::Unsupported),
    }
}

/// The ISA leaves division by zero unspecified. Here it returns all ones, which is hard to mistake
/// for a real result.
fn divide(d: D, ty: Type, wants_rest: bool) -> Decoded {
    let (to, [a, b]) = (d.destination()?, d.sources(ty)?);
    d.set_rule(Rule::Divide(b, ty.bits()));
    by_integer_type!(ty, T, {
        d.assign(to, [a, b], move |[a, b]: [T; 2]| match b {
            0 => !0,
            _ if wants_rest => a.wrapping_rem(b),
            _ => a.wrapping_div(b),
        })
    })
}

/// Arithmetic on packed pairs, and the forms with `.relu`.
fn by_elements(d: D, opcode: &str, ty: Type) -> Decoded {
    let operation: fn(i128, i128) -> i128 = match opcode {
        "add" => |a, b| a + b,
        "min" => i128::min,
        "max" => i128::max,
        _ => return Err(DecodeError::Unsupported),
    };
    let least = if d.flag("relu") { 0 } else { i128::MIN };
    by_integer_type!(ty.element(), T, {
        let element =
            move |[a, b]: [u64; 2]| operation((a as T).into(), (b as T).into()).max(least) as u64;
        d.map_elements(ty, Box::new(element))
    })
}

/// `mul24` and `mad24`
pub(super) fn multiply_24(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
    let shift = if d.require(&["lo", "hi"])? == "hi" { 16 } else { 0 };
    let to = d.destination()?;
    let [a, b] = d.sources(ty)?;
    let addend = if opcode == "mad24" { d.source(ty)? } else { d.constant(0) };
    let narrow = move |value: i32| {
        if ty.is_signed() { i64::from(value << 8 >> 8) } else { i64::from(value & 0xff_ffff) }
    };
    let saturates = d.flag("sat");
    d.assign(to, [a, b, addend], move |[a, b, c]: [i32; 3]| {
        let part = ((narrow(a) * narrow(b)) >> shift) as i32;
        if saturates { part.saturating_add(c) } else { part.wrapping_add(c) }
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
    let addend = if opcode == "mad" { d.source(ty)? } else { d.constant(0) };
    match part {
        "lo" => {
            d.operate(by_width(ty, Narrow::MultiplyAdd, Wide::MultiplyAdd), to, &[a, b, addend])
        }
        "wide" => {
            let operands = [d.extended(a, ty, 32), d.extended(b, ty, 32), addend];
            let widening = Wide::WidenAndMultiplyAdd { is_signed: ty.is_signed() };
            d.operate(Operation::Wide(widening), to, &operands)
        }
        _ => {
            let high = high_product(d, ty, [a, b])?;
            if opcode == "mad" && ty == Type::S32 && d.flag("sat") {
                return d.assign(to, [high, addend], |[a, b]: [i32; 2]| a.saturating_add(b));
            }
            d.operate(by_width(ty, Narrow::Add, Wide::Add), to, &[high, addend])
        }
    }
}

fn high_product(d: D, ty: Type, factors: [Register; 2]) -> Decoded<Register> {
    by_integer_type!(ty, T, {
        Ok(d.compute(factors, |[a, b]: [T; 2]| {
            (i128::from(a).wrapping_mul(b.into()) >> T::BITS) as T
        }))
    })
}

/// `addc`, `subc` and `madc`.
pub(super) fn with_carry_in(d: D, opcode: &str) -> Decoded {
    let (ty, carry, writes_carry) = (d.ty()?, d.draft.carry(), d.flag("cc"));
    carry_chain(d, opcode, ty, carry, writes_carry)
}

/// Subtraction adds the complement, so it sets the carry flag when it did *not* borrow. The ISA
/// does not say so, but nvcc's 128-bit division reads the flag of a `subc` with an `addc`.
fn carry_chain(d: D, opcode: &str, ty: Type, carry_in: Register, writes_carry: bool) -> Decoded {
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
    let result = d.compute(sources, move |operands| exact(operands) as u64);
    if writes_carry {
        let carry = d.draft.carry();
        d.assign(carry, sources, move |operands| exact(operands) >> bits != 0)?;
    }
    d.copy(to, result)
}

/// `dp4a`, and `dp2a`, which multiplies the 16-bit halves of `a` by two of the bytes of `b`.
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
