//! Comparisons and selection.

use zigkernel_ptx::Type;

use super::{D, float};
use crate::lanes::Value;
use crate::program::{DecodeError, Decoded, Register, Source};

/// The outcomes of a comparison for which a test is true.
#[derive(Clone, Copy)]
struct Test {
    less: bool,
    equal: bool,
    greater: bool,
    unordered: bool,
}

impl Test {
    fn from_name(name: &str) -> Option<Self> {
        let (ordered, unordered) = match name.strip_suffix('u') {
            Some(ordered) => (ordered, true),
            None => (name, name == "nan"),
        };
        let (less, equal, greater) = match ordered {
            "eq" => (false, true, false),
            "ne" => (true, false, true),
            "lt" | "lo" => (true, false, false),
            "le" | "ls" => (true, true, false),
            "gt" | "hi" => (false, false, true),
            "ge" | "hs" => (false, true, true),
            "num" => (true, true, true),
            "nan" => (false, false, false),
            _ => return None,
        };
        Some(Self { less, equal, greater, unordered })
    }

    fn assign<T: Value + PartialOrd>(self, d: D, to: Register, sources: [Source; 2]) -> Decoded {
        d.assign(to, sources, move |[a, b]: [T; 2]| {
            let (less, equal, greater) = (a < b, a == b, a > b);
            less & self.less
                | equal & self.equal
                | greater & self.greater
                | !(less | equal | greater) & self.unordered
        })
    }
}

fn compare(d: D, ty: Type, to: Register) -> Decoded {
    let test = d.modifier(Test::from_name).ok_or(DecodeError::Unsupported)?;
    let mut sources = d.sources(ty)?;
    if !ty.is_float() {
        return by_integer_type!(ty, T, test.assign::<T>(d, to, sources));
    }
    if ty == Type::F32 && d.flag("ftz") {
        sources = sources.map(|source| float::flushed(d, source));
    }
    by_float_type!(ty, T, test.assign::<T>(d, to, sources))
}

/// `setp`
pub(super) fn set_predicate(d: D) -> Decoded {
    let ty = d.ty()?;
    let combine = d.one_of(&["and", "or", "xor"]);
    let (to, opposite) = d.destination_pair()?;
    if combine.is_none() && opposite.is_none() {
        return compare(d, ty, to);
    }

    let outcome = d.scratch();
    compare(d, ty, outcome)?;
    let other = if combine.is_some() { d.source(Type::Pred)? } else { Source::constant(0) };
    let other = d.compute([other], |[other]: [bool; 1]| other);
    let combine: fn(bool, bool) -> bool = match combine {
        Some("and") => |a, b| a & b,
        Some("or") => |a, b| a | b,
        _ => |a, b| a ^ b,
    };
    for (to, negate) in [(to, false)].into_iter().chain(opposite.map(|to| (to, true))) {
        d.assign(to, [outcome.into(), other.clone()], move |[a, b]: [bool; 2]| {
            combine(a ^ negate, b)
        })?;
    }
    Ok(())
}

/// `selp`
pub(super) fn select(d: D) -> Decoded {
    let ty = d.ty()?;
    let to = d.destination()?;
    let [a, b] = d.sources(ty)?;
    let condition = d.source(Type::Pred)?;
    d.assign(
        to,
        [a, b, condition],
        |[a, b, condition]: [u64; 3]| if condition & 1 != 0 { a } else { b },
    )
}
