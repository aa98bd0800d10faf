//! Computes the results of warp-level collectives, such as shuffles and votes.

use crate::lanes::{LANES, Mask, Words, first_lane, has_lane, lanes, mask_where, words};
use crate::program::{Fold, Meeting, Shuffle, Vote};

pub(super) struct Results {
    pub(super) values: Words,
    /// The lanes in which the second result, a predicate, is true.
    pub(super) truth: Mask,
    /// For a shuffle, each lane's source lane. `in_vain` has the lanes whose source is absent from
    /// the group.
    pub(super) sources: Words,
    pub(super) in_vain: Mask,
}

/// The result of a shuffle from a lane that does not take part. As an `f32`, it is a NaN.
const UNDEFINED: u32 = 0xffff_dead;

/// Computes the results for the lanes of `group` from their operands.
#[inline(always)]
pub(super) fn hold(meeting: Meeting, group: Mask, [first, second, third]: &[Words; 3]) -> Results {
    let mut results = Results { values: [0; LANES], truth: 0, sources: [0; LANES], in_vain: 0 };
    match meeting {
        Meeting::Barrier => {}
        Meeting::Shuffle(mode) => {
            let found = words(|lane| {
                source(mode, lane as i32, second[lane] as i32, third[lane] as i32) as u32
            });
            results.truth = mask_where(|lane| found[lane] as i32 >= 0);
            let sources =
                words(|lane| if found[lane] as i32 >= 0 { found[lane] } else { lane as u32 });
            results.in_vain = group & mask_where(|lane| group >> (sources[lane] % 32) & 1 == 0);
            results.values = words(|lane| first[sources[lane] as usize % LANES]);
            for lane in lanes(results.in_vain) {
                results.values[lane] = UNDEFINED;
            }
            results.sources = sources;
        }
        Meeting::Elect => {
            results.values.fill(first_lane(group) as u32);
            results.truth = 1 << first_lane(group);
        }
        Meeting::Vote(mode) => {
            let ballot = group & mask_where(|lane| first[lane] & 1 != 0);
            results.values.fill(match mode {
                Vote::All => (ballot == group).into(),
                Vote::Any => (ballot != 0).into(),
                Vote::Uniform => (ballot == group || ballot == 0).into(),
                Vote::Ballot => ballot,
            });
        }
        Meeting::Match { wants_all } => {
            for lane in lanes(group) {
                let peers = group
                    & mask_where(|other| {
                        (first[other] == first[lane]) & (second[other] == second[lane])
                    });
                results.values[lane] = if wants_all && peers != group { 0 } else { peers };
                results.truth |= Mask::from(peers == group) << lane;
            }
        }
        Meeting::Reduce { fold, is_signed } => {
            results.values.fill(reduce(fold, is_signed, group, first))
        }
    }
    results
}

#[inline(never)]
fn reduce(fold: Fold, is_signed: bool, group: Mask, values: &Words) -> u32 {
    let present = (0..LANES).filter(|&lane| has_lane(group, lane)).map(|lane| values[lane]);
    let extended = present.map(|bits| if is_signed { i64::from(bits as i32) } else { bits.into() });
    let combine = |a: i64, b: i64| match fold {
        Fold::Add => a + b,
        Fold::Min => a.min(b),
        Fold::Max => a.max(b),
        Fold::And => a & b,
        Fold::Or => a | b,
        Fold::Xor => a ^ b,
    };
    extended.reduce(combine).unwrap_or(0) as u32
}

/// Returns a shuffle's source lane, or −1 if that is outside the segment that `bounds` describes.
#[inline(always)]
fn source(mode: Shuffle, lane: i32, selector: i32, bounds: i32) -> i32 {
    let (selector, clamp, segment) = (selector & 31, bounds & 31, bounds >> 8 & 31);
    let first = lane & segment;
    let limit = first | clamp & !segment;
    let source = match mode {
        Shuffle::Up => lane - selector,
        Shuffle::Down => lane + selector,
        Shuffle::Butterfly => lane ^ selector,
        Shuffle::Index => first | selector & !segment,
    };
    let in_range = if mode == Shuffle::Up { source >= limit } else { source <= limit };
    if in_range { source } else { -1 }
}
