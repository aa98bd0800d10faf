//! `cvt`

use zigkernel_ptx::Type;

use super::rounding::{Format, Mode};
use super::soft::Clamps;
use super::{D, float};
use crate::program::{DecodeError, Decoded, Register, Source};

#[derive(Clone, Copy)]
struct Integer {
    mask: u64,
    /// The sign bit, or 0 if unsigned.
    sign: u64,
}

impl Integer {
    fn of(ty: Type) -> Decoded<Self> {
        if ty.is_float() || !(8..=64).contains(&ty.bits()) {
            return Err(DecodeError::Unsupported);
        }
        let mask = u64::MAX >> (64 - ty.bits());
        Ok(Self { mask, sign: if ty.is_signed() { mask / 2 + 1 } else { 0 } })
    }

    #[inline(always)]
    fn extend(self, bits: u64) -> u64 {
        (bits & self.mask ^ self.sign).wrapping_sub(self.sign)
    }

    fn value(self, bits: u64) -> i128 {
        i128::from(bits & self.mask ^ self.sign) - i128::from(self.sign)
    }

    fn saturate(self, value: i128) -> u64 {
        value.clamp(-i128::from(self.sign), (self.mask - self.sign).into()) as u64
    }
}

pub(super) fn convert(d: D) -> Decoded {
    if d.flag("tf32") {
        return to_tf32(d);
    }
    let (to_type, from_type) = (d.ty()?, d.ty()?);
    if matches!(to_type.element(), Type::F16 | Type::Bf16)
        && from_type == Type::F32
        && (to_type.element() != to_type || d.has("relu") || d.has("satfinite"))
    {
        return to_halves(d, to_type);
    }
    let to = d.destination()?;
    let mut source = d.source(from_type)?;
    let flushes = d.flag("ftz");
    if flushes && from_type == Type::F32 {
        source = float::flushed(d, source);
    }

    match (Format::of(to_type), Format::of(from_type)) {
        (None, None) => {
            between_integers(d, (to, Integer::of(to_type)?), (source, Integer::of(from_type)?))
        }
        (None, Some(format)) => to_integer(d, (to, Integer::of(to_type)?), (source, format)),
        (Some(to_format), from_format) => {
            match from_format {
                Some(format) => between_floats(d, (to, to_format), (source, format))?,
                None => from_integer(d, (to, to_format), (source, Integer::of(from_type)?))?,
            }
            float::finish(d, to_type, to, flushes)
        }
    }
}

/// One `f32` to a half, or two to a pair with the first on top.
fn to_halves(d: D, ty: Type) -> Decoded {
    let format = Format::of(ty.element()).ok_or(DecodeError::Unsupported)?;
    let mode = d.modifier(Mode::from_name).ok_or(DecodeError::Unsupported)?;
    let (clamps, stays_finite) = (Clamps::read(d, format), d.flag("satfinite"));
    let convert = move |value: f32| {
        let bits = clamps.result(format.narrow(value.into(), mode));
        if stays_finite { format.finite(bits) } else { bits }
    };
    if ty.element() == ty {
        d.map(Type::F32, move |[value]| convert(value))
    } else {
        d.map(Type::F32, move |[high, low]| convert(high) << 16 | convert(low))
    }
}

/// `cvt.rna.tf32.f32`: to the nearest with ten bits of fraction, ties away from zero.
fn to_tf32(d: D) -> Decoded {
    d.require(&["rna"])?;
    d.require(&["f32"])?;
    d.map(Type::F32, |[value]: [f32; 1]| {
        if value.is_nan() { 0x7fff_e000 } else { (value.to_bits() + 0x1000) & !0x1fff }
    })
}

fn between_integers(
    d: D,
    (to, target): (Register, Integer),
    (source, from): (Source, Integer),
) -> Decoded {
    if d.flag("sat") {
        d.assign(to, [source], move |[bits]: [u64; 1]| target.saturate(from.value(bits)))
    } else {
        d.assign(to, [source], move |[bits]: [u64; 1]| target.extend(from.extend(bits)))
    }
}

fn to_integer(
    d: D,
    (to, target): (Register, Integer),
    (source, from): (Source, Format),
) -> Decoded {
    let mode = d.modifier(Mode::from_integral_name).ok_or(DecodeError::Unsupported)?;
    d.flag("sat");
    // NaN gives the top bit where either side is 64 bits wide, and otherwise zero.
    let for_nan = if from == Format::F64 || target.mask == u64::MAX {
        target.extend(target.mask / 2 + 1)
    } else {
        0
    };
    if from == Format::F32
        && target.mask == u32::MAX.into()
        && target.sign != 0
        && mode == Mode::Zero
    {
        return d.assign(to, [source], |[value]: [f32; 1]| value as i32);
    }
    d.assign(to, [source], move |[bits]: [u64; 1]| match from.widen(bits) {
        value if value.is_nan() => for_nan,
        value => target.saturate(mode.to_integral(value) as i128),
    })
}

fn from_integer(
    d: D,
    (to, target): (Register, Format),
    (source, from): (Source, Integer),
) -> Decoded {
    match d.modifier(Mode::from_name).ok_or(DecodeError::Unsupported)? {
        Mode::Nearest if target == Format::F32 && from.mask < u64::MAX => {
            d.assign(to, [source], move |[bits]: [u64; 1]| from.extend(bits) as i64 as f32)
        }
        mode => d.assign(to, [source], move |[bits]: [u64; 1]| {
            target.round(from.value(bits).into(), mode)
        }),
    }
}

fn between_floats(
    d: D,
    (to, target): (Register, Format),
    (source, from): (Source, Format),
) -> Decoded {
    let integral = d.modifier(Mode::from_integral_name);
    let mode = d.modifier(Mode::from_name).unwrap_or(Mode::Nearest);
    d.assign(to, [source], move |[bits]: [u64; 1]| {
        let value = from.widen(bits);
        target.narrow(integral.map_or(value, |mode| mode.to_integral(value)), mode)
    })
}
