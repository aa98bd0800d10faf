//! Instructions in which threads wait for each other. `machine` does the waiting.

use zigkernel_ptx::Type;

use super::D;
use crate::fault::{Cause, Trap};
use crate::lanes::{LANES, Mask, Row, lanes, mask_where};
use crate::program::{DecodeError, Decoded, Exit, Register, Source};

pub(crate) struct Barrier {
    pub(crate) id: Source,
    /// How many threads take part; `None` for the whole block.
    pub(crate) threads: Option<Source>,
    /// Whether all lanes of a warp must reach this very instruction.
    pub(crate) aligned: bool,
    /// False for `bar.arrive`.
    pub(crate) waits: bool,
    pub(crate) reduction: Option<Reduction>,
}

pub(crate) struct Reduction {
    pub(crate) result: Register,
    pub(crate) predicate: Source,
    /// The result, from the number of true predicates and the number of threads.
    pub(crate) combine: fn(u32, u32) -> u32,
}

/// An instruction that the lanes in `members` execute together.
pub(crate) struct Collective {
    pub(crate) meeting: Meeting,
    pub(crate) members: Source,
    pub(crate) operands: Vec<Source>,
    pub(crate) results: Vec<Register>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meeting {
    Barrier,
    Shuffle(Shuffle),
    Vote(Vote),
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

pub(super) fn barrier(d: D, opcode: &str) -> Decoded {
    if d.flag("warp") {
        return collective(d, Meeting::Barrier, Vec::new(), Vec::new());
    }
    d.flag("cta");
    let aligned = d.flag("aligned") || opcode == "bar";
    let kind = d.require(&["sync", "arrive", "red"])?;
    let result = if kind == "red" { Some(d.destination()?) } else { None };
    let id = d.source(Type::U32)?;
    let has_count = d.remaining() > usize::from(result.is_some());
    let threads = if has_count { Some(d.source(Type::U32)?) } else { None };
    let reduction = result.map(|result| reduction(d, result)).transpose()?;
    d.exit(Exit::Barrier(Barrier { id, threads, aligned, waits: kind != "arrive", reduction }));
    Ok(())
}

fn reduction(d: D, result: Register) -> Decoded<Reduction> {
    d.ty()?;
    let combine: fn(u32, u32) -> u32 = match d.require(&["popc", "and", "or"])? {
        "popc" => |votes, _| votes,
        "and" => |votes, threads| (votes == threads).into(),
        _ => |votes, _| (votes > 0).into(),
    };
    Ok(Reduction { result, predicate: d.source(Type::Pred)?, combine })
}

pub(super) fn shuffle(d: D) -> Decoded {
    d.require(&["b32"])?;
    let mode = match d.require(&["up", "down", "bfly", "idx"])? {
        "up" => Shuffle::Up,
        "down" => Shuffle::Down,
        "bfly" => Shuffle::Butterfly,
        _ => Shuffle::Index,
    };
    let (value, in_range) = d.destination_pair()?;
    let operands = d.sources::<3>(Type::B32)?.into();
    collective(d, Meeting::Shuffle(mode), operands, [value].into_iter().chain(in_range).collect())
}

pub(super) fn vote(d: D) -> Decoded {
    d.ty()?;
    let mode = match d.require(&["all", "any", "uni", "ballot"])? {
        "all" => Vote::All,
        "any" => Vote::Any,
        "uni" => Vote::Uniform,
        _ => Vote::Ballot,
    };
    let (result, predicate) = (d.destination()?, d.source(Type::Pred)?);
    collective(d, Meeting::Vote(mode), vec![predicate], vec![result])
}

fn collective(d: D, meeting: Meeting, operands: Vec<Source>, results: Vec<Register>) -> Decoded {
    if !d.flag("sync") {
        return Err(DecodeError::Invalid(
            "from sm_70 on, this instruction needs `.sync`".to_owned(),
        ));
    }
    let members = d.source(Type::B32)?;
    d.exit(Exit::Collective(Collective { meeting, members, operands, results }));
    Ok(())
}

pub(super) fn active_mask(d: D) -> Decoded {
    d.require(&["b32"])?;
    let to = d.destination()?;
    d.emit(Box::new(move |machine, mask| {
        machine.registers.write(to, &[mask.into(); _], mask);
        Ok(())
    }));
    Ok(())
}

impl Meeting {
    /// The results for the lanes of `group`, from the operands that they brought.
    pub(crate) fn hold(self, group: Mask, operands: &[Row; 3]) -> Result<[Row; 2], Box<Trap>> {
        let mut results = [[0; LANES]; 2];
        match self {
            Self::Barrier => {}
            Self::Shuffle(mode) => {
                for lane in lanes(group) {
                    let found = mode.source(
                        lane as i32,
                        operands[1][lane] as i32,
                        operands[2][lane] as i32,
                    );
                    let source = found.unwrap_or(lane);
                    if group >> source & 1 == 0 {
                        return Err(Cause::AbsentLane { lane: source }.in_lane(lane));
                    }
                    (results[0][lane], results[1][lane]) =
                        (operands[0][source], found.is_some().into());
                }
            }
            Self::Vote(mode) => {
                let ballot = group & mask_where(&operands[0], |value| value & 1 != 0);
                results[0].fill(match mode {
                    Vote::All => (ballot == group).into(),
                    Vote::Any => (ballot != 0).into(),
                    Vote::Uniform => (ballot == group || ballot == 0).into(),
                    Vote::Ballot => ballot.into(),
                });
            }
        }
        Ok(results)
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
