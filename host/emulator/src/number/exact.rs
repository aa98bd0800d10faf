//! Float operations with one rounding, to any format and in any mode. The host has only `.rn`, and
//! only for `f32` and `f64`.

use super::rounding::{Exact, Format, Mode};

#[derive(Clone, Copy)]
pub(crate) struct Rounder {
    pub(crate) format: Format,
    pub(crate) mode: Mode,
}

impl Rounder {
    /// `a × b + c`
    pub(crate) fn multiply_add(self, a: f64, b: f64, c: f64) -> u64 {
        // Fast path: an `f64` holds the product of two narrower floats exactly, and usually also
        // its sum with a third.
        let sum = a * b + c;
        if self.format != Format::F64 && sum != 0.0 && sum - c == a * b && sum - a * b == c {
            return self.format.narrow(sum, self.mode);
        }
        if ![a, b, c].iter().all(|x| x.is_finite()) {
            return self.format.narrow(a.mul_add(b, c), self.mode);
        }
        let (product, c) = (product(a, b), exact(c));
        let mut sum = add(product, c);
        if sum.magnitude == 0 {
            sum.negative =
                if product.negative == c.negative { c.negative } else { self.mode == Mode::Down };
        }
        self.format.round(sum, self.mode)
    }

    pub(crate) fn multiply(self, a: f64, b: f64) -> u64 {
        if self.format == Format::F64 && a.is_finite() && b.is_finite() {
            self.format.round(product(a, b), self.mode)
        } else {
            self.format.narrow(a * b, self.mode)
        }
    }

    pub(crate) fn divide(self, a: f64, b: f64) -> u64 {
        if !a.is_finite() || !b.is_finite() || b == 0.0 {
            return self.format.narrow(a / b, self.mode);
        }
        let (a, b) = (with_top_bit(exact(a), 125), exact(b));
        let magnitude =
            (a.magnitude / b.magnitude) << 1 | u128::from(a.magnitude % b.magnitude != 0);
        self.format.round(
            Exact {
                negative: a.negative != b.negative,
                magnitude,
                exponent: a.exponent - b.exponent - 1,
            },
            self.mode,
        )
    }

    pub(crate) fn square_root(self, a: f64) -> u64 {
        if !a.is_finite() || a <= 0.0 {
            return self.format.narrow(a.sqrt(), self.mode);
        }
        let a = with_top_bit(exact(a), 125);
        let a = with_top_bit(a, 125 + (a.exponent & 1) as u32);
        let root = a.magnitude.isqrt();
        let magnitude = root << 1 | u128::from(root * root != a.magnitude);
        self.format
            .round(Exact { negative: false, magnitude, exponent: a.exponent / 2 - 1 }, self.mode)
    }
}

fn exact(value: f64) -> Exact {
    Format::F64.exact(value.to_bits())
}

fn product(a: f64, b: f64) -> Exact {
    let (a, b) = (exact(a), exact(b));
    Exact {
        negative: a.negative != b.negative,
        magnitude: a.magnitude * b.magnitude,
        exponent: a.exponent + b.exponent,
    }
}

fn with_top_bit(value: Exact, bit: u32) -> Exact {
    let shift = value.magnitude.checked_ilog2().map_or(0, |top| bit - top);
    Exact { magnitude: value.magnitude << shift, exponent: value.exponent - shift as i32, ..value }
}

/// Adds exactly, except that the lowest bit is a sticky bit: it is set if any bits were shifted
/// out. The result therefore rounds as the true sum does.
fn add(a: Exact, b: Exact) -> Exact {
    let (a, b) = (with_top_bit(a, 125), with_top_bit(b, 125));
    let size = |value: &Exact| (value.magnitude != 0, value.exponent, value.magnitude);
    let (large, small) = if size(&a) >= size(&b) { (a, b) } else { (b, a) };
    let distance = large.exponent.abs_diff(small.exponent);
    let kept = small.magnitude.unbounded_shr(distance);
    let aligned = kept | u128::from(kept.unbounded_shl(distance) != small.magnitude);
    let magnitude = if a.negative == b.negative {
        large.magnitude + aligned
    } else {
        large.magnitude - aligned
    };
    Exact { magnitude, ..large }
}
