//! `cvt`

use zigkernel_ptx::Type;

use super::float;
use super::soft::Clamps;
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::number::{Format, Fp8, Mode};
use crate::program::{Narrow, Operation, Register, Rule};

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
        Ok(Self::new(ty.bits(), ty.is_signed()))
    }

    fn new(bits: u32, is_signed: bool) -> Self {
        let mask = u64::MAX >> (64 - bits);
        Self { mask, sign: if is_signed { mask / 2 + 1 } else { 0 } }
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
    if d.flag("pack") {
        return pack(d);
    }
    if let Some(format) = d.modifier(|name| Fp8::from_name(name.strip_suffix("x2")?)) {
        return pairs_of_fp8(d, format);
    }
    let (to_type, from_type) = (d.ty()?, d.ty()?);
    if matches!(to_type.element(), Type::F16 | Type::Bf16)
        && from_type == Type::F32
        && (to_type.element() != to_type || d.has("relu") || d.has("satfinite"))
    {
        to_halves(d, to_type)?;
        d.computes(to_type);
        return Ok(());
    }
    let to = d.destination()?;
    let mut source = d.source(from_type)?;
    let flushes = d.flag("ftz");
    if flushes && from_type == Type::F32 {
        source = float::flushed(d, source);
    }

    match (Format::of(to_type), Format::of(from_type)) {
        (None, None) => between_integers(d, (to, to_type), (source, from_type)),
        (None, Some(format)) => to_integer(d, (to, Integer::of(to_type)?), (source, format)),
        (Some(to_format), from_format) => {
            match from_format {
                Some(format) => between_floats(d, (to, to_format), (source, format))?,
                None => from_integer(d, (to, to_format), (source, Integer::of(from_type)?))?,
            }
            d.computes(to_type);
            float::finish(d, to_type, to, flushes)
        }
    }
}

/// Converts one `f32` to a 16-bit float, or two to a packed pair with the first in the upper half.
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

/// Rounds to TF32, which has ten fraction bits. With `.rna`, ties round away from zero.
fn to_tf32(d: D) -> Decoded {
    d.require(&["f32"])?;
    let mode = d.modifier(Mode::from_name);
    if mode.is_none() {
        d.require(&["rna"])?;
    }
    let (clamps, stays_finite) = (Clamps::read(d, Format::TF32), d.flag("satfinite"));
    d.map(Type::F32, move |[value]: [f32; 1]| {
        let bits = match mode {
            None if !value.is_nan() => u64::from(value.to_bits() + 0x1000) >> 13,
            _ => clamps.result(Format::TF32.narrow(value.into(), mode.unwrap_or(Mode::Nearest))),
        };
        (if stays_finite { Format::TF32.finite(bits) } else { bits }) << 13
    })
}

/// Converts to or from a packed pair of FP8 values. The first value is in the upper half.
fn pairs_of_fp8(d: D, format: Fp8) -> Decoded {
    d.require(&["rn"])?;
    let rectifies = d.flag("relu");
    let rectify = move |value: f64| if rectifies && value <= 0.0 { 0.0 } else { value };
    let narrow = move |value: f64| format.narrow(rectify(value));
    // `.satfinite` is required in conversions to FP8 and absent otherwise, so it tells the
    // direction.
    match (d.flag("satfinite"), d.ty()?) {
        (true, Type::F32) => d.map(Type::F32, move |[high, low]: [f32; 2]| {
            narrow(high.into()) << 8 | narrow(low.into())
        }),
        (true, Type::F16x2) => d.map(Type::F16x2, move |[pair]: [u64; 1]| {
            narrow(Format::F16.widen(pair >> 16)) << 8 | narrow(Format::F16.widen(pair))
        }),
        (false, Type::F16x2) => d.map(Type::B16, move |[pair]: [u64; 1]| {
            let widen = |bits| Format::F16.narrow(rectify(format.widen(bits)), Mode::Nearest);
            widen(pair >> 8) << 16 | widen(pair)
        }),
        _ => Err(DecodeError::Unsupported),
    }
}

/// `cvt.pack`: saturates two integers to narrow fields, and packs them below the low bits of a
/// third.
fn pack(d: D) -> Decoded {
    d.require(&["sat"])?;
    let name = d.require(&["u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"])?;
    let bits: u32 = name[1..].parse().or(Err(DecodeError::Unsupported))?;
    let field = Integer::new(bits, name.starts_with('s'));
    d.require(&["s32"])?;
    let (to, [high, low]) = (d.destination()?, d.sources(Type::S32)?);
    let rest = if d.flag("b32") { d.source(Type::B32)? } else { d.constant(0) };
    d.assign(to, [high, low, rest], move |[high, low, rest]: [i32; 3]| {
        let clamped = |value: i32| field.saturate(value.into()) & field.mask;
        ((rest as u64) << bits | clamped(high)) << bits | clamped(low)
    })
}

fn between_integers(
    d: D,
    (to, to_type): (Register, Type),
    (source, from_type): (Register, Type),
) -> Decoded {
    let (target, from) = (Integer::of(to_type)?, Integer::of(from_type)?);
    if d.flag("sat") {
        return d.assign(to, [source], move |[bits]: [u64; 1]| target.saturate(from.value(bits)));
    }
    d.set_rule(Rule::Move);
    // The destination register may be wider than the destination type.
    let converted = d.extended(source, from_type, to_type.bits());
    let result = d.extended(converted, to_type, d.width_of(to));
    d.copy(to, result)
}

fn to_integer(
    d: D,
    (to, target): (Register, Integer),
    (source, from): (Register, Format),
) -> Decoded {
    let mode = d.modifier(Mode::from_integral_name).ok_or(DecodeError::Unsupported)?;
    d.set_rule(Rule::Measure);
    d.flag("sat");
    // NaN converts to a value with only the top bit set if either type has 64 bits, and otherwise
    // to zero.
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
    (source, from): (Register, Integer),
) -> Decoded {
    match d.modifier(Mode::from_name).ok_or(DecodeError::Unsupported)? {
        Mode::Nearest if target == Format::F32 && from.sign == 1 << 31 => {
            d.operate(Operation::Narrow(Narrow::SignedToFloat), to, &[source])
        }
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
    (source, from): (Register, Format),
) -> Decoded {
    let integral = d.modifier(Mode::from_integral_name);
    let mode = d.modifier(Mode::from_name).unwrap_or(Mode::Nearest);
    let quick = match (from, target, mode) {
        (Format::F16, Format::F32, _) => Some(Narrow::HalfToFloat),
        (Format::F32, Format::F16, Mode::Nearest) => Some(Narrow::FloatToHalf),
        _ => None,
    };
    if let Some(quick) = quick {
        return d.operate(Operation::Narrow(quick), to, &[source]);
    }
    d.assign(to, [source], move |[bits]: [u64; 1]| {
        let value = from.widen(bits);
        target.narrow(integral.map_or(value, |mode| mode.to_integral(value)), mode)
    })
}
