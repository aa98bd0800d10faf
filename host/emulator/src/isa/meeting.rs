//! What lanes that have met give each other.

use crate::lanes::{LANES, Mask, Row, lanes, mask_where};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meeting {
    Barrier,
    Shuffle(Shuffle),
    Vote(Vote),
    Match { wants_all: bool, is_wide: bool },
    Reduce { fold: Fold, is_signed: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fold {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
}

#[derive(Default)]
pub(crate) struct Results {
    pub(crate) values: [Row; 2],
    /// For a shuffle, the lane that each has read. It may be one that did not take part.
    pub(crate) sources: Option<Row>,
}

/// What a shuffle gives from a lane that does not take part. It is a NaN.
const UNDEFINED: u64 = 0xffff_dead;

impl Meeting {
    pub(crate) fn is_shuffle(self) -> bool {
        matches!(self, Self::Shuffle(_))
    }

    /// The results for the lanes of `group`, from the operands that they brought.
    pub(crate) fn hold(self, group: Mask, operands: &[Row; 3]) -> Results {
        let mut results = Results::default();
        let [first, second] = &mut results.values;
        match self {
            Self::Barrier => {}
            Self::Shuffle(mode) => {
                let sources = results.sources.insert([0; LANES]);
                for lane in lanes(group) {
                    let found = mode.source(
                        lane as i32,
                        operands[1][lane] as i32,
                        operands[2][lane] as i32,
                    );
                    let source = found.unwrap_or(lane);
                    first[lane] =
                        if group >> source & 1 == 0 { UNDEFINED } else { operands[0][source] };
                    (second[lane], sources[lane]) = (found.is_some().into(), source as u64);
                }
            }
            Self::Vote(mode) => {
                let ballot = group & mask_where(&operands[0], |value| value & 1 != 0);
                first.fill(match mode {
                    Vote::All => (ballot == group).into(),
                    Vote::Any => (ballot != 0).into(),
                    Vote::Uniform => (ballot == group || ballot == 0).into(),
                    Vote::Ballot => ballot.into(),
                });
            }
            Self::Match { wants_all, is_wide } => {
                let values =
                    operands[0].map(|value| if is_wide { value } else { (value as u32).into() });
                for lane in lanes(group) {
                    let peers = group & mask_where(&values, |value| value == values[lane]);
                    (first[lane], second[lane]) = (
                        if wants_all && peers != group { 0 } else { peers.into() },
                        (peers == group).into(),
                    );
                }
            }
            Self::Reduce { fold, is_signed } => {
                let values = lanes(group).map(|lane| operands[0][lane]);
                let values = values.map(|bits| {
                    if is_signed { i64::from(bits as i32) } else { (bits as u32).into() }
                });
                first.fill(values.reduce(|a, b| fold.of(a, b)).unwrap_or(0) as u64);
            }
        }
        results
    }
}

impl Fold {
    fn of(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a + b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
        }
    }
}

impl Shuffle {
    /// The lane to read, unless it is outside the segment that `bounds` describes.
    fn source(self, lane: i32, selector: i32, bounds: i32) -> Option<usize> {
        let (selector, clamp, segment) = (selector & 31, bounds & 31, bounds >> 8 & 31);
        let first = lane & segment;
        let limit = first | clamp & !segment;
        let source = match self {
            Self::Up => lane - selector,
            Self::Down => lane + selector,
            Self::Butterfly => lane ^ selector,
            Self::Index => first | selector & !segment,
        };
        let in_range = if self == Self::Up { source >= limit } else { source <= limit };
        in_range.then_some(source as usize)
    }
}
