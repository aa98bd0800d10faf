//! The instructions that end a basic block because the scheduler must handle them: jumps, calls,
//! and instructions at which threads wait for other threads.

use super::mbarrier::PhaseTest;
use super::register::{Register, Slot, Use, Visitor};

pub(crate) enum ExitKind {
    Jump(usize),
    Switch { index: Register, targets: Vec<usize> },
    Call(Call),
    Return,
    End,
    Barrier(Barrier),
    Collective(Collective),
    Rendezvous(Rendezvous),
}

/// An instruction that synchronises with other warps. Each path of a warp executes it separately,
/// without waiting for the warp to reconverge.
pub(crate) enum Rendezvous {
    Phase(PhaseTest),
    ArriveInCluster {
        releases: bool,
    },
    AwaitCluster,
    CommitProducts,
    /// `wgmma.wait_group`: waits until at most this many of the newest groups are pending.
    AwaitProducts(u32),
    /// `setmaxnreg`
    Registers {
        count: u32,
        grows: bool,
    },
}

pub(crate) struct Call {
    /// The register that holds the called function's address.
    pub(crate) callee: Register,
    pub(crate) arguments: Vec<Slot>,
    pub(crate) results: Vec<Slot>,
}

pub(crate) struct Barrier {
    /// Whether this is `__syncthreads`: barrier 0, for the whole block, with no reduction.
    pub(crate) is_plain: bool,
    pub(crate) id: Register,
    /// How many threads take part; `None` for the whole block.
    pub(crate) threads: Option<Register>,
    /// Whether all lanes of a warp must arrive through this same instruction.
    pub(crate) aligned: bool,
    /// False for `bar.arrive`.
    pub(crate) waits: bool,
    pub(crate) reduction: Option<Reduction>,
}

pub(crate) struct Reduction {
    pub(crate) result: Register,
    pub(crate) predicate: Register,
    /// Computes the result from the number of true predicates and the number of threads.
    pub(crate) combine: fn(u32, u32) -> u32,
}

/// A warp-level instruction that the lanes in `members` execute together. Its operands are 32-bit.
pub(crate) struct Collective {
    pub(crate) meeting: Meeting,
    pub(crate) members: Register,
    pub(crate) operands: Vec<Register>,
    pub(crate) results: Vec<Register>,
}

/// The operation that a warp-level collective performs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Meeting {
    Barrier,
    Shuffle(Shuffle),
    Vote(Vote),
    Elect,
    /// `match.sync`. The two operands are the halves of the value to compare.
    Match {
        wants_all: bool,
    },
    Reduce {
        fold: Fold,
        is_signed: bool,
    },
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

impl ExitKind {
    pub(crate) fn visit(&mut self, visit: Visitor<'_>) {
        match self {
            Self::Rendezvous(Rendezvous::Phase(test)) => test.visit(visit),
            Self::Jump(_) | Self::Return | Self::End | Self::Rendezvous(_) => {}
            Self::Switch { index, .. } => visit(index, Use::Read),
            Self::Call(call) => {
                visit(&mut call.callee, Use::Read);
                Slot::visit_all(&mut call.arguments, Use::Read, visit);
                Slot::visit_all(&mut call.results, Use::Write, visit);
            }
            Self::Barrier(Barrier { id, threads, reduction, .. }) => {
                for register in threads.iter_mut().chain([id]) {
                    visit(register, Use::Read);
                }
                if let Some(Reduction { result, predicate, .. }) = reduction {
                    visit(predicate, Use::Read);
                    visit(result, Use::Write);
                }
            }
            Self::Collective(Collective { members, operands, results, .. }) => {
                for register in operands.iter_mut().chain([members]) {
                    visit(register, Use::Read);
                }
                for register in results {
                    visit(register, Use::Write);
                }
            }
        }
    }
}
