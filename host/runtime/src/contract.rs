//! The arithmetic of `@requires`.

use std::ops::{Add, Div, Mul, Rem, Sub};

/// An exact integer, or `None` after an overflow or a division by zero.
#[derive(Clone, Copy)]
pub struct Int(pub(crate) Option<i128>);

/// Any of Rust's integers as an [`Int`].
#[inline]
pub fn int(value: impl TryInto<i128>) -> Int {
    Int(value.try_into().ok())
}

macro_rules! operators {
    ($($Operator:ident $method:ident $checked:ident,)*) => {$(
        impl $Operator for Int {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                Self(self.0.zip(other.0).and_then(|(left, right)| left.$checked(right)))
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

/// As in "x.len is 2 and n is 3". A number speaks for itself, and is left out.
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
