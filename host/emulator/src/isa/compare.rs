//! Comparisons and selection.

use zigkernel_ptx::Type;

use super::D;
use super::rounding::{Format, Mode};
use crate::check::Rule;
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

    #[inline(always)]
    fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (less, equal, greater) = (a < b, a == b, a > b);
        less & self.less
            | equal & self.equal
            | greater & self.greater
            | !(less | equal | greater) & self.unordered
    }

    /// Compares element `index` of the sources, which only pairs have more than one of.
    fn assign(
        self,
        d: D,
        to: Register,
        (ty, flushes): (Type, bool),
        sources: [Source; 2],
        index: u32,
    ) -> Decoded {
        match Format::of(ty.element()) {
            None => by_integer_type!(
                ty,
                T,
                d.assign(to, sources, move |[a, b]: [T; 2]| self.holds(a, b))
            ),
            Some(Format::F32 | Format::F64) if !flushes => {
                by_float_type!(ty, T, d.assign(to, sources, move |[a, b]: [T; 2]| self.holds(a, b)))
            }
            Some(format) => d.assign(to, sources, move |operands: [u64; 2]| {
                let [a, b] = operands
                    .map(|bits| bits >> (16 * index))
                    .map(|bits| format.widen(if flushes { format.flush(bits) } else { bits }));
                self.holds(a, b)
            }),
        }
    }
}

/// Gives the two outcomes: for a pair, that of each half, and otherwise the test's and its opposite.
fn outcomes(d: D, ty: Type) -> Decoded<[Source; 2]> {
    let (test, flushes) =
        (d.modifier(Test::from_name).ok_or(DecodeError::Unsupported)?, d.flag("ftz"));
    let (sources, is_pair) = (d.sources(ty)?, ty.element() != ty);
    let name = d.one_of(&["and", "or", "xor"]);
    let other = if name.is_some() { d.source(Type::Pred)? } else { Source::constant(0) };
    let combine: fn(bool, bool) -> bool = match name {
        Some("and") => |a, b| a & b,
        Some("or") => |a, b| a | b,
        _ => |a, b| a ^ b,
    };
    let mut outcome = |second: bool| {
        let raw = d.scratch();
        test.assign(d, raw, (ty, flushes), sources.clone(), (second && is_pair).into())?;
        Ok(d.compute([raw.into(), other.clone()], move |[a, b]: [bool; 2]| {
            combine(a ^ (second && !is_pair), b)
        }))
    };
    Ok([outcome(false)?, outcome(true)?])
}

/// `setp`
pub(super) fn set_predicate(d: D) -> Decoded {
    let ty = d.ty()?;
    let (first, second) = d.destination_pair()?;
    if second.is_none() && d.remaining() == 2 {
        let (test, flushes) =
            (d.modifier(Test::from_name).ok_or(DecodeError::Unsupported)?, d.flag("ftz"));
        let sources = d.sources(ty)?;
        return test.assign(d, first, (ty, flushes), sources, 0);
    }
    [first]
        .into_iter()
        .chain(second)
        .zip(outcomes(d, ty)?)
        .try_for_each(|(to, outcome)| d.copy(to, outcome))
}

/// `set`, whose true is 1.0 in a float and all ones in an integer.
pub(super) fn set(d: D) -> Decoded {
    let (result, ty) = (d.ty()?, d.ty()?);
    let truth =
        Format::of(result.element()).map_or(u64::MAX, |format| format.narrow(1.0, Mode::Nearest));
    let (to, outcomes) = (d.destination()?, outcomes(d, ty)?);
    d.assign(to, outcomes, move |outcomes: [bool; 2]| {
        let [low, high] = outcomes.map(|holds| if holds { truth } else { 0 });
        if ty.element() == ty { low } else { low & 0xffff | high << 16 }
    })
}

/// `selp`
pub(super) fn select(d: D) -> Decoded {
    let ty = d.ty()?;
    let to = d.destination()?;
    let sources = [d.source(ty)?, d.source(ty)?, d.source(Type::Pred)?];
    d.set_rule(Rule::Select(sources.clone()));
    d.assign(to, sources, |[a, b, condition]: [u64; 3]| if condition & 1 != 0 { a } else { b })
}

/// `slct`
pub(super) fn select_by_sign(d: D) -> Decoded {
    let (ty, sign_type, flushes) = (d.ty()?, d.ty()?, d.flag("ftz"));
    let to = d.destination()?;
    let ([a, b], sign, holds) = (d.sources(ty)?, d.source(sign_type)?, d.scratch());
    let not_negative = Test { less: false, equal: true, greater: true, unordered: false };
    not_negative.assign(d, holds, (sign_type, flushes), [sign, Source::constant(0)], 0)?;
    d.assign(to, [a, b, holds.into()], |[a, b, holds]: [u64; 3]| if holds & 1 != 0 { a } else { b })
}
