//! Arithmetic on `f32` and `f64`.
//!
//! Where the ISA allows an error (`.approx`, `div.full`), the host's accurate result stands in.

use zigkernel_ptx::Type;

use super::lanewise::Lanewise;
use super::rounding::{Format, Mode};
use super::{D, soft};
use crate::lanes::Value;
use crate::program::{DecodeError, Decoded, Register, Source};

pub(super) trait Float: Value {
    /// The result as a GPU gives it, whose `f32` operations have one NaN.
    fn canonical(self) -> Self;
}

impl Float for f32 {
    #[inline(always)]
    fn canonical(self) -> Self {
        if self.is_nan() { Self::from_bits(0x7fff_ffff) } else { self }
    }
}

impl Float for f64 {
    #[inline(always)]
    fn canonical(self) -> Self {
        self
    }
}

pub(super) fn flush(value: f32) -> f32 {
    if value.is_subnormal() { 0f32.copysign(value) } else { value }
}

pub(super) fn flushed(d: D, source: Source) -> Source {
    d.compute([source], |[value]: [f32; 1]| flush(value))
}

/// Applies `.ftz` and `.sat` to a result that is already in its register.
pub(super) fn finish(d: D, ty: Type, result: Register, flushes: bool) -> Decoded {
    if flushes && ty == Type::F32 {
        d.assign(result, [result.into()], |[value]: [f32; 1]| flush(value))?;
    }
    if ty == Type::F16 && d.has("sat") {
        let clamps = soft::Clamps::read(d, Format::F16);
        d.assign(result, [result.into()], move |[bits]: [u64; 1]| clamps.result(bits))?;
    }
    if d.flag("sat") {
        by_float_type!(
            ty,
            T,
            d.assign(result, [result.into()], |[x]: [T; 1]| if x > 0.0 { x.min(1.0) } else { 0.0 })
        )?;
    }
    Ok(())
}

/// `Decoder::map`, with the modifiers that float instructions share.
fn map<T: Float, const N: usize>(d: D, ty: Type, function: impl Lanewise<T, T, N>) -> Decoded {
    let to = d.destination()?;
    let mut sources = d.sources(ty)?;
    let flushes = ty == Type::F32 && d.flag("ftz");
    if flushes {
        sources = sources.map(|source| flushed(d, source));
    }
    d.assign(
        to,
        sources,
        #[inline(always)]
        move |operands| function(operands).canonical(),
    )?;
    finish(d, ty, to, flushes)
}

pub(super) fn arithmetic(d: D, opcode: &str, ty: Type) -> Decoded {
    let mode = d.modifier(Mode::from_name).unwrap_or(Mode::Nearest);
    if mode != Mode::Nearest || !matches!(ty, Type::F32 | Type::F64) {
        return soft::arithmetic(d, opcode, ty, mode);
    }
    by_float_type!(
        ty,
        T,
        match opcode {
            "add" => map(d, ty, |[a, b]: [T; 2]| a + b),
            "sub" => map(d, ty, |[a, b]: [T; 2]| a - b),
            "mul" => map(d, ty, |[a, b]: [T; 2]| a * b),
            "fma" | "mad" => map(d, ty, |[a, b, c]: [T; 3]| a.mul_add(b, c)),
            // It multiplies by the reciprocal, which is zero where it would be subnormal.
            "div" if ty == Type::F32 && d.flag("approx") => map(d, ty, |[a, b]: [f32; 2]| {
                if b.abs() > f32::MIN_POSITIVE.recip() { a * 0f32.copysign(b) } else { a / b }
            }),
            "div" => {
                d.flag("full");
                map(d, ty, |[a, b]: [T; 2]| a / b)
            }
            "abs" => map(d, ty, |[a]: [T; 1]| a.abs()),
            "neg" => map(d, ty, |[a]: [T; 1]| -a),
            "min" | "max" => {
                let pick = Pick::read(d, opcode);
                map(d, ty, move |[a, b]: [T; 2]| pick.of(a, b, a.is_sign_negative()))
            }
            _ => Err(DecodeError::Unsupported),
        }
    )
}

/// `min` or `max`.
#[derive(Clone, Copy)]
pub(super) struct Pick {
    wants_max: bool,
    keeps_nan: bool,
}

impl Pick {
    pub(super) fn read(d: D, opcode: &str) -> Self {
        Self { wants_max: opcode == "max", keeps_nan: d.flag("NaN") }
    }

    /// −0 is less than +0.
    #[inline(always)]
    pub(super) fn of<T: PartialOrd>(self, a: T, b: T, a_is_negative: bool) -> T {
        let takes_a = match a.partial_cmp(&b) {
            Some(order) => (order.is_lt() || order.is_eq() && a_is_negative) != self.wants_max,
            None => a.partial_cmp(&a).is_none() == self.keeps_nan,
        };
        if takes_a { a } else { b }
    }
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
    by_float_type!(ty, T, d.map(ty, move |[x]: [T; 1]| classes.contains(&x.classify())))
}

pub(super) fn function(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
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
    // Computed in `f64`, so that the result does not depend on the host's `f32` library.
    let accurate = |d: D, function: fn(f64) -> f64| match ty {
        Type::F32 => map(d, ty, move |[x]: [f32; 1]| function(x.into()) as f32),
        _ => Err(DecodeError::Unsupported),
    };
    match opcode {
        "sqrt" => by_float_type!(ty, T, map(d, ty, |[x]: [T; 1]| x.sqrt())),
        "rcp" => by_float_type!(ty, T, map(d, ty, |[x]: [T; 1]| x.recip())),
        "rsqrt" if ty == Type::F64 => map(d, ty, |[x]: [f64; 1]| x.sqrt().recip()),
        "rsqrt" => accurate(d, |x| x.sqrt().recip()),
        "sin" => accurate(d, f64::sin),
        "cos" => accurate(d, f64::cos),
        "lg2" => accurate(d, f64::log2),
        "ex2" => accurate(d, f64::exp2),
        _ => accurate(d, f64::tanh),
    }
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
