//! The types of a matrix's elements.

use zigkernel_ptx::Type;

use crate::number::{Format, Fp8, Mode};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Element {
    Plain(Type),
    /// An `f32` of which the low 13 bits are ignored.
    Tf32,
    Fp8(Fp8),
    Bit,
}

impl Element {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        match name {
            "tf32" => Some(Self::Tf32),
            "b1" => Some(Self::Bit),
            "f16" | "bf16" | "f32" | "f64" | "s8" | "u8" | "s32" => {
                Type::from_name(name).map(Self::Plain)
            }
            _ => Fp8::from_name(name).map(Self::Fp8),
        }
    }

    pub(crate) fn bits(self) -> usize {
        match self {
            Self::Plain(ty) => ty.bits() as usize,
            Self::Tf32 => 32,
            Self::Fp8(_) => 8,
            Self::Bit => 1,
        }
    }

    pub(crate) fn per_register(self) -> usize {
        (32 / self.bits()).max(1)
    }

    /// Decodes an element. An `f64` is exact for every element and every sum of integer products.
    pub(crate) fn value(self, bits: u64) -> f64 {
        match self {
            Self::Plain(Type::S8) => (bits as i8).into(),
            Self::Plain(Type::U8) => (bits as u8).into(),
            Self::Plain(ty) => {
                Format::of(ty).map_or((bits as i32).into(), |format| format.widen(bits))
            }
            Self::Tf32 => Format::F32.widen(bits & !0x1fff),
            Self::Fp8(format) => format.widen(bits),
            Self::Bit => (bits & 1) as f64,
        }
    }

    /// The smallest normal value of a float type. Subnormals have the same exponent.
    pub(crate) fn least_normal(self) -> f64 {
        match self {
            Self::Fp8(Fp8::E4m3) => 1.0 / 64.0,
            Self::Fp8(Fp8::E5m2) | Self::Plain(Type::F16) => 1.0 / 16_384.0,
            _ => f32::MIN_POSITIVE.into(),
        }
    }

    /// Encodes `value` as this type, which must be one that a result matrix can have.
    pub(crate) fn encode(self, value: f64, saturates: bool) -> u64 {
        match self {
            Self::Plain(ty) if let Some(format) = Format::of(ty) => {
                format.narrow(value, Mode::Nearest)
            }
            _ if saturates => (value as i32 as u32).into(),
            _ => (value as i64 as u32).into(),
        }
    }
}
