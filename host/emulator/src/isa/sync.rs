//! Instructions in which threads wait for each other. `machine` does the waiting.

use zigkernel_ptx::Type;

use super::D;
use super::meeting::{Fold, Meeting, Shuffle, Vote};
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

impl Collective {
    /// Only brings the whole warp together.
    pub(crate) fn convergence() -> Self {
        Self {
            meeting: Meeting::Barrier,
            members: Source::constant(u32::MAX.into()),
            operands: Vec::new(),
            results: Vec::new(),
        }
    }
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

/// `match`
pub(super) fn match_values(d: D) -> Decoded {
    let (wants_all, ty) = (d.require(&["any", "all"])? == "all", d.ty()?);
    let (mask, all_equal) = d.destination_pair()?;
    let value = d.source(ty)?;
    let meeting = Meeting::Match { wants_all, is_wide: ty == Type::B64 };
    collective(d, meeting, vec![value], [mask].into_iter().chain(all_equal).collect())
}

/// `redux`
pub(super) fn reduce(d: D) -> Decoded {
    let ty = Some(d.ty()?).filter(|ty| !ty.is_float()).ok_or(DecodeError::Unsupported)?;
    let fold = match d.require(&["add", "min", "max", "and", "or", "xor"])? {
        "add" => Fold::Add,
        "min" => Fold::Min,
        "max" => Fold::Max,
        "and" => Fold::And,
        "or" => Fold::Or,
        _ => Fold::Xor,
    };
    let (result, value) = (d.destination()?, d.source(ty)?);
    collective(d, Meeting::Reduce { fold, is_signed: ty.is_signed() }, vec![value], vec![result])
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
