//! Comparisons and selection.

use zigkernel_ptx::Type;

use super::float::flushed;
use crate::decode::decoder::D;
use crate::decode::error::{DecodeError, Decoded};
use crate::decode::lanewise::formula;
use crate::number::{Format, Mode};
use crate::program::{Compared, Logic, Operation, Register, Rule, Test};

pub(super) fn test_named(name: &str) -> Option<Test> {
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
    Some(Test { less, equal, greater, unordered })
}

#[derive(Clone, Copy)]
struct Comparison {
    test: Test,
    ty: Type,
    flushes: bool,
    sources: [Register; 2],
}

impl Comparison {
    fn read(d: D, ty: Type) -> Decoded<Self> {
        let test = d.modifier(test_named).ok_or(DecodeError::Unsupported)?;
        let comparison = Self { test, ty, flushes: d.flag("ftz"), sources: d.sources(ty)? };
        let rule = if comparison.classifies(d) { Rule::Classify } else { Rule::Measure };
        d.set_rule(rule);
        Ok(comparison)
    }

    /// Whether this comparison is how compilers write `isNan`, `isInf` or `isFinite`. They may
    /// compare the float's bits as an integer.
    fn classifies(self, d: D) -> bool {
        let Test { less, equal, greater, .. } = self.test;
        let infinity: u64 = match self.ty.bits() {
            16 => 0x7c00,
            32 => 0x7f80_0000,
            _ => 0x7ff0 << 48,
        };
        let mut constants = self.sources.iter().filter_map(|&source| d.constant_value(source));
        less == equal && equal == greater
            || constants.any(|bits| (infinity - 1..=infinity + 1).contains(&bits))
    }

    /// Compares element `index` of the sources. Only packed pairs have a second element.
    fn outcome(self, d: D, index: u32) -> Register {
        let Self { test, ty, flushes, mut sources } = self;
        let is_signed = ty.is_signed();
        let operation = match Format::of(ty.element()) {
            None if ty.bits() == 64 => Operation::Compare(test, Compared::Wide { is_signed }),
            None => {
                sources = sources.map(|source| d.extended(source, ty, 32));
                Operation::Compare(test, Compared::Narrow { is_signed })
            }
            Some(Format::F32) => {
                sources = sources.map(|source| if flushes { flushed(d, source) } else { source });
                Operation::Compare(test, Compared::Floats)
            }
            Some(format) => formula(move |operands: [u64; 2]| {
                let [a, b] = operands
                    .map(|bits| bits >> (16 * index))
                    .map(|bits| format.widen(if flushes { format.flush(bits) } else { bits }));
                test.holds(a, b)
            }),
        };
        d.temporary(operation, &sources)
    }
}

/// Returns two predicates: one per half for a packed pair, otherwise the test and its negation.
fn outcomes(d: D, ty: Type) -> Decoded<[Register; 2]> {
    let comparison = Comparison::read(d, ty)?;
    let first = comparison.outcome(d, 0);
    let second = if ty.element() == ty {
        let truth = d.constant(1);
        d.temporary(Operation::Predicate(Logic::Xor), &[first, truth])
    } else {
        comparison.outcome(d, 1)
    };
    let logic = match d.one_of(&["and", "or", "xor"]) {
        None => return Ok([first, second]),
        Some("and") => Logic::And,
        Some("or") => Logic::Or,
        Some(_) => Logic::Xor,
    };
    let other = d.source(Type::Pred)?;
    Ok([first, second].map(|outcome| d.temporary(Operation::Predicate(logic), &[outcome, other])))
}

/// `setp`
pub(super) fn set_predicate(d: D) -> Decoded {
    let ty = d.ty()?;
    let (first, second) = d.destination_pair()?;
    if second.is_none() && d.remaining() == 2 {
        let outcome = Comparison::read(d, ty)?.outcome(d, 0);
        return d.copy(first, outcome);
    }
    [first]
        .into_iter()
        .chain(second)
        .zip(outcomes(d, ty)?)
        .try_for_each(|(to, outcome)| d.copy(to, outcome))
}

/// `set`. True is 1.0 for a float result, and all ones for an integer result.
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
    d.set_rule(Rule::Select(sources));
    d.operate(Operation::Select { is_wide: ty.bits() > 32 }, to, &sources)
}

/// `slct`
pub(super) fn select_by_sign(d: D) -> Decoded {
    let (ty, sign_type, flushes) = (d.ty()?, d.ty()?, d.flag("ftz"));
    let (to, [a, b]) = (d.destination()?, d.sources(ty)?);
    let sources = [d.source(sign_type)?, d.constant(0)];
    let test = Test { less: false, equal: true, greater: true, unordered: false };
    let is_not_negative = Comparison { test, ty: sign_type, flushes, sources }.outcome(d, 0);
    d.operate(Operation::Select { is_wide: ty.bits() > 32 }, to, &[a, b, is_not_negative])
}
