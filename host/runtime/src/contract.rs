//! The arithmetic of directives.

use std::ops::{Add, Div, Mul, Rem, Sub};

const MOST_IN_64_BITS: i128 = u64::MAX as i128;

/// An exact integer, or `None` after an overflow or a division by zero.
#[derive(Clone, Copy)]
pub struct Int(pub(crate) Option<i128>);

/// Any of Rust's integers as an [`Int`].
#[inline(always)]
pub fn int(value: impl TryInto<i128>) -> Int {
    Int(value.try_into().ok())
}

impl Int {
    #[inline(always)]
    fn with(self, other: Self, operation: impl FnOnce(i128, i128) -> Option<i128>) -> Self {
        let (Some(left), Some(right)) = (self.0, other.0) else { return Self(None) };
        Self(operation(left, right))
    }

    /// The quotient, rounded up.
    #[inline(always)]
    pub fn div_ceil(self, other: Self) -> Self {
        // Dividing 128 bits takes far longer.
        if let (Some(left @ 0..=MOST_IN_64_BITS), Some(right @ 1..=MOST_IN_64_BITS)) =
            (self.0, other.0)
        {
            return int((left as u64).div_ceil(right as u64));
        }
        self.with(other, |a, b| {
            Some(a.checked_div(b)? + i128::from(a % b != 0 && (a < 0) == (b < 0)))
        })
    }

    /// The smaller.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.with(other, |a, b| Some(a.min(b)))
    }

    /// The larger.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.with(other, |a, b| Some(a.max(b)))
    }
}

macro_rules! operators {
    ($($Operator:ident $method:ident $checked:ident,)*) => {$(
        impl $Operator for Int {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(other, i128::$checked)
            }
        }
    )*};
}

operators! {
    Add add checked_add,
    Sub sub checked_sub,
    Mul mul checked_mul,
    Div div checked_div,
    Rem rem checked_rem,
}

/// Describes the compared values, as in "x.len is 2 and n is 3". Literal numbers are left out.
#[cold]
pub(crate) fn describe(sides: &[(&str, Int)]) -> String {
    let mut facts = Vec::new();
    for &(text, Int(value)) in sides {
        let fact = match value {
            Some(value) if value.to_string() == text => continue,
            Some(value) => format!("{text} is {value}"),
            None => format!("{text} overflows an i128 or divides by zero"),
        };
        facts.extend((!facts.contains(&fact)).then_some(fact));
    }
    match facts.split_last() {
        None => "that is false".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}
