//! The types of a matrix's elements.

use zigkernel_ptx::Type;

use crate::isa::rounding::{Format, Mode};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Plain(Type),
    /// An `f32` of which the low 13 bits are ignored.
    Tf32,
    E4m3,
    E5m2,
}

impl Element {
    pub(super) fn from_name(name: &str) -> Option<Self> {
        match name {
            "tf32" => Some(Self::Tf32),
            "e4m3" => Some(Self::E4m3),
            "e5m2" => Some(Self::E5m2),
            "f16" | "bf16" | "f32" | "f64" | "s8" | "u8" | "s32" => {
                Type::from_name(name).map(Self::Plain)
            }
            _ => None,
        }
    }

    pub(super) fn bits(self) -> usize {
        match self {
            Self::Plain(ty) => ty.bits() as usize,
            Self::Tf32 => 32,
            Self::E4m3 | Self::E5m2 => 8,
        }
    }

    pub(super) fn per_register(self) -> usize {
        (32 / self.bits()).max(1)
    }

    /// Every element, and every sum of the integers' products, fits an `f64` exactly.
    pub(super) fn value(self, bits: u64) -> f64 {
        let half = |bits| Format::F16.widen(bits);
        match self {
            Self::Plain(Type::S8) => (bits as i8).into(),
            Self::Plain(Type::U8) => (bits as u8).into(),
            Self::Plain(ty) => {
                Format::of(ty).map_or((bits as i32).into(), |format| format.widen(bits))
            }
            Self::Tf32 => Format::F32.widen(bits & !0x1fff),
            Self::E5m2 => half(bits << 8),
            // It has no infinity, and one NaN.
            Self::E4m3 if bits & 0x7f == 0x7f => f64::NAN,
            Self::E4m3 => half((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256.0,
        }
    }

    /// For the types that a result can have.
    pub(super) fn encode(self, value: f64, saturates: bool) -> u64 {
        match self {
            Self::Plain(ty) if let Some(format) = Format::of(ty) => {
                format.narrow(value, Mode::Nearest)
            }
            _ if saturates => (value as i32 as u32).into(),
            _ => (value as i64 as u32).into(),
        }
    }
}
