//! Arithmetic on `f32` and `f64`.
//!
//! Where the ISA allows an approximation (`.approx`, `div.full`), the host's accurate result is
//! used.

use zigkernel_ptx::Type;

use super::soft::{self, Pick};
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::decode::lanewise::{by_width, formula};
use crate::number::{Format, Mode, canonical};
use crate::program::{Narrow, Operation, Register, Rule, Wide};

pub(super) fn flushed(d: D, source: Register) -> Register {
    d.temporary(Operation::Narrow(Narrow::Flush), &[source])
}

/// Applies `.ftz` and `.sat` to a result that is already in its register.
pub(super) fn finish(d: D, ty: Type, result: Register, flushes: bool) -> Decoded {
    if flushes && ty == Type::F32 {
        d.operate(Operation::Narrow(Narrow::Flush), result, &[result])?;
    }
    if ty == Type::F16 && d.has("sat") {
        let clamps = soft::Clamps::read(d, Format::F16);
        d.assign(result, [result], move |[bits]: [u64; 1]| clamps.result(bits))?;
    }
    if d.flag("sat") {
        by_float_type!(
            ty,
            T,
            d.assign(result, [result], |[x]: [T; 1]| if x > 0.0 { x.min(1.0) } else { 0.0 })
        )?;
    }
    Ok(())
}

/// `Decoder::apply`, with the modifiers that float instructions share.
fn apply(d: D, operation: Operation, ty: Type, count: usize) -> Decoded {
    let (to, flushes) = (d.destination()?, ty == Type::F32 && d.flag("ftz"));
    let mut sources = Vec::new();
    for _ in 0..count {
        let source = d.source(ty)?;
        sources.push(if flushes { flushed(d, source) } else { source });
    }
    d.operate(operation, to, &sources)?;
    finish(d, ty, to, flushes)
}

/// Computed in `f64` for both types, so that the result does not depend on the host's `f32`
/// library.
fn through_double(d: D, ty: Type, function: fn(f64) -> f64) -> Decoded {
    let operation = match ty {
        Type::F32 => formula(move |[x]: [f32; 1]| canonical(function(x.into()) as f32)),
        _ => formula(move |[x]: [f64; 1]| function(x)),
    };
    apply(d, operation, ty, 1)
}

pub(super) fn arithmetic(d: D, opcode: &str, ty: Type) -> Decoded {
    let mode = d.modifier(Mode::from_name).unwrap_or(Mode::Nearest);
    if mode == Mode::Nearest && matches!(ty, Type::F32 | Type::F64) {
        to_nearest(d, opcode, ty)?;
    } else {
        soft::arithmetic(d, opcode, ty, mode)?;
    }
    d.computes(ty);
    Ok(())
}

fn to_nearest(d: D, opcode: &str, ty: Type) -> Decoded {
    let operation = match (opcode, ty) {
        ("add", _) => by_width(ty, Narrow::AddFloats, Wide::AddFloats),
        ("sub", _) => by_width(ty, Narrow::SubtractFloats, Wide::SubtractFloats),
        ("mul", _) => by_width(ty, Narrow::MultiplyFloats, Wide::MultiplyFloats),
        ("fma" | "mad", _) => {
            return apply(
                d,
                by_width(ty, Narrow::MultiplyAddFloats, Wide::MultiplyAddFloats),
                ty,
                3,
            );
        }
        // `div.approx` multiplies by the reciprocal, which is flushed to zero if it is subnormal.
        ("div", Type::F32) if d.flag("approx") => formula(|[a, b]: [f32; 2]| {
            canonical(if b.abs() > f32::MIN_POSITIVE.recip() {
                a * 0f32.copysign(b)
            } else {
                a / b
            })
        }),
        ("div", Type::F32) => {
            d.flag("full");
            Operation::Narrow(Narrow::DivideFloats)
        }
        ("div", _) => formula(|[a, b]: [f64; 2]| a / b),
        ("abs", _) => return through_double(d, ty, f64::abs),
        ("neg", Type::F32) => return apply(d, Operation::Narrow(Narrow::NegateFloat), ty, 1),
        ("neg", _) => return through_double(d, ty, |x| -x),
        ("min" | "max", Type::F32) if !d.has("NaN") => {
            Operation::Narrow(Narrow::ExtremeFloat { wants_max: opcode == "max" })
        }
        ("min" | "max", _) => match Pick::read(d, opcode) {
            pick if ty == Type::F32 => {
                formula(move |[a, b]: [f32; 2]| canonical(pick.of(a, b, a.is_sign_negative())))
            }
            pick => formula(move |[a, b]: [f64; 2]| pick.of(a, b, a.is_sign_negative())),
        },
        _ => return Err(DecodeError::Unsupported),
    };
    apply(d, operation, ty, 2)
}

/// `testp`
pub(super) fn classify(d: D) -> Decoded {
    use std::num::FpCategory::*;
    let classes: &[_] =
        match d.require(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])? {
            "finite" => &[Zero, Subnormal, Normal],
            "infinite" => &[Infinite],
            "number" => &[Zero, Subnormal, Normal, Infinite],
            "notanumber" => &[Nan],
            "normal" => &[Zero, Normal],
            _ => &[Subnormal],
        };
    let ty = d.ty()?;
    d.set_rule(Rule::Classify);
    by_float_type!(ty, T, d.map(ty, move |[x]: [T; 1]| classes.contains(&x.classify())))
}

pub(super) fn function(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
    of_one_operand(d, opcode, ty)?;
    d.computes(ty);
    Ok(())
}

fn of_one_operand(d: D, opcode: &str, ty: Type) -> Decoded {
    let mode = d.modifier(Mode::from_name);
    if mode.is_some_and(|mode| mode != Mode::Nearest) || !matches!(ty, Type::F32 | Type::F64) {
        return soft::arithmetic(d, opcode, ty, mode.unwrap_or(Mode::Nearest));
    }
    if mode.is_none() {
        d.require(&["approx"])?;
    }
    if ty == Type::F64 && d.flag("ftz") {
        return rough_reciprocal(d, opcode == "rsqrt");
    }
    let function = match opcode {
        "sqrt" if ty == Type::F32 => return apply(d, Operation::Narrow(Narrow::SquareRoot), ty, 1),
        "sqrt" => f64::sqrt,
        "rcp" => f64::recip,
        "rsqrt" => |x: f64| x.sqrt().recip(),
        "sin" => f64::sin,
        "cos" => f64::cos,
        "lg2" => f64::log2,
        "ex2" => f64::exp2,
        _ => f64::tanh,
    };
    through_double(d, ty, function)
}

/// `rcp.approx.ftz.f64` and `rsqrt.approx.ftz.f64`, which read and write only the upper 32 bits.
fn rough_reciprocal(d: D, of_root: bool) -> Decoded {
    let upper = |bits: u64| Format::F64.flush(bits) & !0xffff_ffff;
    d.map(Type::F64, move |[bits]: [u64; 1]| {
        let x = f64::from_bits(if f64::from_bits(bits).is_nan() { bits } else { upper(bits) });
        match if of_root { x.sqrt() } else { x }.recip() {
            result if result.is_nan() => 0x7fff_ffff << 32,
            result => upper(result.to_bits()),
        }
    })
}

pub(super) fn copy_sign(d: D) -> Decoded {
    let ty = d.ty()?;
    by_float_type!(ty, T, d.map(ty, |[sign, magnitude]: [T; 2]| magnitude.copysign(sign)))
}
