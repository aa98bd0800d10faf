//! The distance between two floats, in units in the last place.

/// A float type of PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    bits: u32,
    fraction_bits: u32,
    /// 2 for a pair such as `f16x2`.
    lanes: u32,
}

impl Format {
    /// The result type of an instruction such as `ex2.approx.f32 %r0, %r1`, if it is approximate.
    pub(crate) fn of_approximate(instruction: &str) -> Option<Self> {
        let modifiers: Vec<_> = instruction.split(' ').next()?.split('.').collect();
        if !modifiers.contains(&"approx") && !modifiers.contains(&"full") {
            return None;
        }
        let (bits, fraction_bits, lanes) = match *modifiers.last()? {
            "f16" => (16, 10, 1),
            "f16x2" => (16, 10, 2),
            "bf16" => (16, 7, 1),
            "bf16x2" => (16, 7, 2),
            "f32" => (32, 23, 1),
            "f64" => (64, 52, 1),
            _ => return None,
        };
        Some(Self { bits, fraction_bits, lanes })
    }

    /// Returns the largest distance over the lanes, or `None` if a differing lane is NaN on either
    /// side.
    pub(crate) fn distance(self, a: u64, b: u64) -> Option<u64> {
        let mut largest = 0;
        for lane in 0..self.lanes {
            let [a, b] =
                [a, b].map(|word| word >> (lane * self.bits) & u64::MAX >> (64 - self.bits));
            if a != b {
                largest = largest.max(self.position(a)?.abs_diff(self.position(b)?));
            }
        }
        Some(largest)
    }

    /// Returns a value's signed distance from zero in ULP, or `None` for a NaN.
    fn position(self, value: u64) -> Option<i64> {
        let sign = 1 << (self.bits - 1);
        let (magnitude, infinity) = (value & (sign - 1), sign - (1 << self.fraction_bits));
        let distance = magnitude.cast_signed();
        (magnitude <= infinity).then_some(if value & sign == 0 { distance } else { -distance })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn distance(instruction: &str, a: impl Into<u64>, b: impl Into<u64>) -> Option<u64> {
        Format::of_approximate(instruction).unwrap().distance(a.into(), b.into())
    }

    #[test]
    fn neighbours_are_one_apart_across_exponents_and_zero() {
        for x in [1.0, -1.0, 0.0, -0.0, f32::MIN_POSITIVE, f32::MAX, -1e-45] {
            assert_eq!(
                distance("div.full.f32", x.to_bits(), x.next_up().to_bits()),
                Some(1),
                "{x}"
            );
            let x = f64::from(x);
            let third = x.next_down().next_down().next_down();
            assert_eq!(distance("rsqrt.approx.f64", x.to_bits(), third.to_bits()), Some(3), "{x}");
        }
    }

    #[test]
    fn a_pair_has_the_larger_distance_and_a_nan_has_none() {
        assert_eq!(distance("ex2.approx.f16x2 %r0", 0x3c00_3c01u32, 0x3c04_3c00u32), Some(4));
        assert_eq!(distance("ex2.approx.f16x2 %r0", 0x7fff_3c01u32, 0x7fff_3c00u32), Some(1));
        // These bits are a NaN as an `f16`, and a number as a `bf16`.
        assert_eq!(distance("tanh.approx.f16", 0x7c01u16, 0x7c00u16), None);
        assert_eq!(distance("tanh.approx.bf16", 0x7c01u16, 0x7c00u16), Some(1));
    }

    #[test]
    fn an_exact_instruction_is_allowed_no_error() {
        assert_eq!(Format::of_approximate("div.rn.f32 %r0, %r1, %r2"), None);
    }
}
