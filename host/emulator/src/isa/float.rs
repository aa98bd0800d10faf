//! Arithmetic on `f32` and `f64`.
//!
//! Where the ISA allows an error (`.approx`, `div.full`), the host's accurate result stands in.

use zigkernel_ptx::Type;

use super::D;
use super::lanewise::Lanewise;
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
    d.assign(to, sources, move |operands| function(operands).canonical())?;
    finish(d, ty, to, flushes)
}

pub(super) fn arithmetic(d: D, opcode: &str, ty: Type) -> Decoded {
    d.flag("rn");
    by_float_type!(
        ty,
        T,
        match opcode {
            "add" => map(d, ty, |[a, b]: [T; 2]| a + b),
            "sub" => map(d, ty, |[a, b]: [T; 2]| a - b),
            "mul" => map(d, ty, |[a, b]: [T; 2]| a * b),
            "fma" | "mad" => map(d, ty, |[a, b, c]: [T; 3]| a.mul_add(b, c)),
            "div" => {
                d.one_of(&["approx", "full"]);
                map(d, ty, |[a, b]: [T; 2]| a / b)
            }
            "abs" => map(d, ty, |[a]: [T; 1]| a.abs()),
            "neg" => map(d, ty, |[a]: [T; 1]| -a),
            "min" | "max" => {
                let (wants_max, keeps_nan) = (opcode == "max", d.flag("NaN"));
                map(d, ty, move |[a, b]: [T; 2]| {
                    let a_is_less = a < b || a == b && a.is_sign_negative();
                    match (a.is_nan(), b.is_nan()) {
                        (false, false) => {
                            if a_is_less != wants_max {
                                a
                            } else {
                                b
                            }
                        }
                        (a_is_nan, _) => {
                            if a_is_nan == keeps_nan {
                                a
                            } else {
                                b
                            }
                        }
                    }
                })
            }
            _ => Err(DecodeError::Unsupported),
        }
    )
}

pub(super) fn function(d: D, opcode: &str) -> Decoded {
    let ty = d.ty()?;
    d.require(&["rn", "approx"])?;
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

pub(super) fn copy_sign(d: D) -> Decoded {
    let ty = d.ty()?;
    by_float_type!(ty, T, d.map(ty, |[sign, magnitude]: [T; 2]| magnitude.copysign(sign)))
}
