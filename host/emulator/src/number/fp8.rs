//! The 8-bit float formats, `e4m3` and `e5m2`.

use super::rounding::{Format, Mode};

const SIGN: u64 = 0x80;
const NAN: u64 = 0x7f;

/// `e4m3` is handled as `E5M3`, whose larger exponent bias makes the same bits this many times
/// smaller.
const E4M3_SCALE: f64 = 256.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fp8 {
    /// This format has no infinity, and only one NaN for each sign.
    E4m3,
    E5m2,
}

impl Fp8 {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        match name {
            "e4m3" => Some(Self::E4m3),
            "e5m2" => Some(Self::E5m2),
            _ => None,
        }
    }

    pub(crate) fn widen(self, bits: u64) -> f64 {
        match self {
            Self::E5m2 => Format::E5M2.widen(bits),
            Self::E4m3 if bits & NAN == NAN => f64::NAN,
            Self::E4m3 => Format::E5M3.widen((bits & SIGN) << 1 | bits & NAN) * E4M3_SCALE,
        }
    }

    /// Rounds to the nearest finite value, so overflow saturates. A NaN stays a NaN.
    pub(crate) fn narrow(self, value: f64) -> u64 {
        let magnitude = match self {
            _ if value.is_nan() => return NAN,
            Self::E5m2 => Format::E5M2.narrow(value.abs().min(57_344.0), Mode::Nearest),
            Self::E4m3 => Format::E5M3.narrow(value.abs().min(448.0) / E4M3_SCALE, Mode::Nearest),
        };
        if value.is_sign_negative() { SIGN | magnitude } else { magnitude }
    }
}
