//! Rounds an exact value to a float format, in any of the four modes.

use zigkernel_ptx::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    Nearest,
    Zero,
    Down,
    Up,
}

impl Mode {
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "rn" => Self::Nearest,
            "rz" => Self::Zero,
            "rm" => Self::Down,
            "rp" => Self::Up,
            _ => return None,
        })
    }

    /// Parses `rni` and the like, which round to an integer.
    pub(crate) fn from_integral_name(name: &str) -> Option<Self> {
        Self::from_name(name.strip_suffix('i')?)
    }

    #[inline(always)]
    pub(crate) fn to_integral(self, value: f64) -> f64 {
        match self {
            Self::Nearest => value.round_ties_even(),
            Self::Zero => value.trunc(),
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
        }
    }

    fn leaves_zero(self, negative: bool) -> bool {
        self == if negative { Self::Down } else { Self::Up }
    }
}

/// `±magnitude × 2^exponent`
#[derive(Clone, Copy)]
pub(crate) struct Exact {
    pub(crate) negative: bool,
    pub(crate) magnitude: u128,
    pub(crate) exponent: i32,
}

impl From<i128> for Exact {
    fn from(value: i128) -> Self {
        Self { negative: value < 0, magnitude: value.unsigned_abs(), exponent: 0 }
    }
}

/// An IEEE 754 binary format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Format {
    pub(crate) const F16: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub(crate) const BF16: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    pub(crate) const E5M2: Self = Self { exponent_bits: 5, fraction_bits: 2 };
    pub(crate) const E5M3: Self = Self { exponent_bits: 5, fraction_bits: 3 };
    pub(crate) const TF32: Self = Self { exponent_bits: 8, fraction_bits: 10 };
    pub(crate) const F32: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub(crate) const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };

    pub(crate) fn of(ty: Type) -> Option<Self> {
        Some(match ty {
            Type::F16 => Self::F16,
            Type::Bf16 => Self::BF16,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
            _ => return None,
        })
    }

    fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits)
    }

    /// The exponent of the smallest subnormal.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    /// Flushes a subnormal to zero, keeping its sign.
    pub(crate) fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// Clamps an infinity to the largest finite value of the same sign.
    pub(crate) fn finite(self, bits: u64) -> u64 {
        bits - u64::from(bits & (self.sign() - 1) == self.infinity())
    }

    /// The value of a finite float.
    pub(crate) fn exact(self, bits: u64) -> Exact {
        let biased = ((bits & self.infinity()) >> self.fraction_bits) as i32;
        let fraction = bits & ((1 << self.fraction_bits) - 1);
        Exact {
            negative: bits & self.sign() != 0,
            magnitude: (fraction | u64::from(biased > 0) << self.fraction_bits).into(),
            exponent: self.least_exponent() + (biased - 1).max(0),
        }
    }

    pub(crate) fn round(self, value: Exact, mode: Mode) -> u64 {
        let sign = if value.negative { self.sign() } else { 0 };
        let Some(top_bit) = value.magnitude.checked_ilog2() else { return sign };
        let unit = (value.exponent + top_bit as i32 - self.fraction_bits as i32)
            .max(self.least_exponent());

        let units = match u32::try_from(unit - value.exponent) {
            Ok(dropped @ 1..) => {
                let kept = value.magnitude.unbounded_shr(dropped);
                let rest = value.magnitude - kept.unbounded_shl(dropped);
                let half = 1u128.checked_shl(dropped - 1).unwrap_or(u128::MAX);
                let away = match mode {
                    Mode::Nearest => rest > half || rest == half && kept & 1 == 1,
                    _ => rest != 0 && mode.leaves_zero(value.negative),
                };
                kept + u128::from(away)
            }
            _ => value.magnitude << (value.exponent - unit),
        };

        // The leading one of `units`, or a carry past it, increments the exponent field.
        let bits = (((unit - self.least_exponent()) as u128) << self.fraction_bits) + units;
        let may_overflow = mode == Mode::Nearest || mode.leaves_zero(value.negative);
        sign | bits.min((self.infinity() - u64::from(!may_overflow)).into()) as u64
    }

    /// Converts to `f64`, which represents every format here exactly.
    #[inline]
    pub(crate) fn widen(self, bits: u64) -> f64 {
        let (magnitude, negative) = (bits & (self.sign() - 1), bits & self.sign() != 0);
        let value = match self {
            Self::F64 => return f64::from_bits(bits),
            Self::F32 => return f32::from_bits(bits as u32).into(),
            _ if magnitude > self.infinity() => return f64::NAN,
            _ if magnitude == self.infinity() => f64::INFINITY,
            _ => {
                let Exact { magnitude, exponent, .. } = self.exact(bits);
                magnitude as i32 as f64 * power_of_two(exponent)
            }
        };
        if negative { -value } else { value }
    }

    #[inline]
    pub(crate) fn narrow(self, value: f64, mode: Mode) -> u64 {
        match self {
            Self::F64 => value.to_bits(),
            _ if value.is_nan() => self.sign() - 1,
            Self::F32 if mode == Mode::Nearest => (value as f32).to_bits().into(),
            _ if mode == Mode::Nearest || value.is_infinite() => self.nearest(value),
            _ => self.round(Self::F64.exact(value.to_bits()), mode),
        }
    }

    /// Like `round` to nearest, but much faster. It adds a power of two so large that the sum's
    /// last place is that of the result, and so the host's addition does the rounding.
    #[inline]
    fn nearest(self, value: f64) -> u64 {
        let beyond_all = power_of_two(1 << (self.exponent_bits - 1));
        let magnitude = value.abs().min(beyond_all);
        let exponent = (magnitude.to_bits() >> 52) as i32 - 1023;
        let unit = (exponent - self.fraction_bits as i32).max(self.least_exponent());
        let addend = power_of_two(unit + 52);
        let units = (magnitude + addend).to_bits() - addend.to_bits();
        let bits = (((unit - self.least_exponent()) as u64) << self.fraction_bits) + units;
        bits | if value.is_sign_negative() { self.sign() } else { 0 }
    }
}

/// Returns 2 to the power of `exponent`, which must be in the range of normal `f64`s.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
