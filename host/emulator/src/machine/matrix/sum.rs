//! How a tensor core adds products.
//!
//! A group of products is added to the running sum in one step. Each term is first truncated to a
//! fixed number of bits below the largest exponent in the group, where a product's exponent is the
//! sum of its factors' exponents. The truncated terms add exactly. An `f32` result is then
//! truncated, and an `f16` result is rounded to nearest.
//!
//! An `f64` holds every such term exactly. Eight columns are summed at once, in vector code.

use zigkernel_ptx::Type;

use crate::number::{Format, Mode};
use crate::program::{Adder, Element, Groups};

pub(super) const HALF: Element = Element::Plain(Type::F16);

pub(super) const COLUMNS: usize = 8;

pub(super) type Columns = [f64; COLUMNS];

/// One row of A, and some columns of B.
pub(super) struct Factors<'a> {
    pub(super) a: &'a [f64],
    pub(super) a_scales: &'a [f64],
    /// B in row-major order, in pieces of `COLUMNS` values. Row `k` is at index `k * stride`.
    pub(super) b: &'a [Columns],
    pub(super) b_scales: &'a [Columns],
    pub(super) stride: usize,
}

/// Returns 2 to the power of `value`'s exponent, or 0 for zero. A subnormal has the exponent of
/// `least_normal`.
#[inline(always)]
pub(super) fn scale(value: f64, least_normal: f64) -> f64 {
    let power = f64::from_bits(value.to_bits() & f64::INFINITY.to_bits());
    let finite = if power == f64::INFINITY { 1.0 } else { larger(power, least_normal) };
    if value == 0.0 { 0.0 } else { finite }
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn columns(value: impl Fn(usize) -> f64) -> Columns {
    let mut columns = [0.0; COLUMNS];
    for (column, each) in columns.iter_mut().enumerate() {
        *each = value(column);
    }
    columns
}

/// Returns `a · b + c`. The caller must still round it to the nearest value of the result's type.
#[inline(always)]
pub(super) fn dot(adder: Adder, factors: &Factors<'_>, c: Columns) -> Columns {
    let depth = factors.a.len();
    let (groups, mut sums) = match adder {
        Adder::InTurn => {
            let mut sums = c;
            for (k, a) in factors.a.iter().enumerate() {
                sums = columns(|column| {
                    a.mul_add(factors.b[k * factors.stride][column], sums[column])
                });
            }
            return sums;
        }
        Adder::InGroups(groups) => (groups, c),
        // The caller has moved the first two of every four factors into the first half.
        Adder::AsHalves(groups) => (Groups { len: depth / 2, ..groups }, [0.0; COLUMNS]),
    };
    for start in (0..depth).step_by(groups.len) {
        sums = add_group(groups, factors, start..depth.min(start + groups.len), sums);
    }
    if let Adder::AsHalves(_) = adder { columns(|column| sums[column] + c[column]) } else { sums }
}

#[inline(always)]
fn add_group(
    groups: Groups,
    factors: &Factors<'_>,
    range: std::ops::Range<usize>,
    sums: Columns,
) -> Columns {
    let least_normal = groups.result.least_normal();
    let mut largest = columns(|column| scale(sums[column], least_normal));
    for k in range.clone() {
        let (a, b) = (factors.a_scales[k], &factors.b_scales[k * factors.stride]);
        largest = columns(|column| larger(a * b[column], largest[column]));
    }

    let whole = f64::from(1u32 << groups.fraction_bits);
    let units = columns(|column| whole / if largest[column] > 0.0 { largest[column] } else { 1.0 });
    let mut totals = columns(|column| 0.0 + (sums[column] * units[column]).trunc());
    for k in range {
        let (a, b) = (factors.a[k], &factors.b[k * factors.stride]);
        totals = columns(|column| totals[column] + (a * b[column] * units[column]).trunc());
    }
    let sums = columns(|column| totals[column] / units[column]);

    if groups.result == HALF {
        return nearest_halves(sums);
    }
    let whole = f64::from(1u32 << groups.fraction_bits.min(23));
    columns(|column| {
        let units = whole / larger(scale(sums[column], least_normal), least_normal);
        // The cast to `f32` turns an overflow into infinity.
        f64::from(((sums[column] * units).trunc() / units) as f32)
    })
}

#[inline(never)]
fn nearest_halves(sums: Columns) -> Columns {
    sums.map(|sum| Format::F16.widen(Format::F16.narrow(sum, Mode::Nearest)))
}
