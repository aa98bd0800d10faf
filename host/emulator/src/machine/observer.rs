//! The events that the machine sends to observers, such as the checks. An observer can stop the
//! launch with a fault.

use std::ops::Range;

use super::events::{BarrierId, BulkMove, Handshake, SharedFactor};
use super::launch::Launch;
use super::paths::Path;
use super::position::Position;
use super::registers::Registers;
use crate::address::{in_block, nearest_region, rank_and_region};
use crate::fault::{Blame, Fault, Trap};
use crate::lanes::{Mask, Words};
use crate::memory::{Cells, Name, Region};
use crate::program::{Access, Action, Block, Function, Op, Ordering, Origin, Register, Rule, Step};

/// Which events an observer wants. The machine spends no time on the other events.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Attention {
    /// Only the start and end of each thread block. A warp is raised to `Steps` once it shuffles
    /// from a lane that does not take part, and so is every warp of a kernel that has a `wgmma`.
    Blocks,
    /// Also memory accesses, fences and barriers.
    Accesses,
    /// Also every instruction, call and shuffle.
    Steps,
}

/// Receives the machine's events. Each core has its own observer.
///
/// A `seat` is the index of a slot on the core, which a thread block occupies from start to end.
#[expect(unused_variables, reason = "an observer ignores what it has no use for")]
pub(crate) trait Observer<'l> {
    fn attention(&self) -> Attention;

    fn block_starts(&mut self, seat: usize, block: u64) {}

    fn block_ends(&mut self, seat: usize) -> Result<(), Box<Fault>> {
        Ok(())
    }

    /// Called when the lanes enter a function or the kernel. `range` is the position of its local
    /// variables in each lane's stack.
    fn function_starts(
        &mut self,
        site: &Site<'_, 'l>,
        function: &'l Function,
        range: Range<usize>,
    ) {
    }

    /// Called when the lanes pass an argument or return a result.
    fn value_passes(&mut self, site: &Site<'_, 'l>, from: Location, to: Location) {}

    /// Called before the lanes run `block`. Returns true if the observer needs no `steps` calls for
    /// the block's ops.
    fn skips_steps(&mut self, site: &Site<'_, 'l>, block: &'l Block) -> bool {
        true
    }

    /// Whether a load since `skips_steps` has made the observer need the block's remaining steps.
    fn needs_steps(&self) -> bool {
        false
    }

    /// Called before the lanes run these steps of `block`. The index after the last step stands for
    /// the end of the block, including its exit.
    fn steps(
        &mut self,
        site: &Site<'_, 'l>,
        block: &'l Block,
        steps: Range<usize>,
        registers: &Registers<'_>,
    ) -> Result<(), Box<Trap>> {
        Ok(())
    }

    /// Called before some of the lanes access memory.
    fn access(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        touch: &Touch<'_>,
    ) -> Result<(), Box<Trap>> {
        Ok(())
    }

    fn fence(&mut self, site: &Site<'_, 'l>, ordering: Ordering, mask: Mask) {}

    /// Called after a shuffle has written `to`. Each lane has read from its lane in `sources`, and
    /// the value is valid only if that lane is in `group`.
    fn shuffle(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        to: Register,
        sources: &Words,
        group: Mask,
    ) {
    }

    fn threads_meet(&mut self, seat: usize, gathering: Gathering) {}

    fn handshake(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        handshake: Handshake,
        lanes: Mask,
    ) {
    }

    fn bulk_copy(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        copy: &BulkMove<'_>,
    ) -> Result<(), Box<Trap>> {
        Ok(())
    }

    fn shared_factor(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        factor: &SharedFactor<'_>,
    ) -> Result<(), Box<Trap>> {
        Ok(())
    }
}

/// The lanes that run together, and where they are.
pub(crate) struct Site<'a, 'l> {
    pub(super) launch: &'l Launch<'l>,
    pub(super) position: &'a Position,
    pub(super) path: &'a Path<'l>,
}

impl<'l> Site<'_, 'l> {
    pub(crate) fn seat(&self) -> usize {
        self.position.seat
    }

    /// Returns the thread block's rank in its cluster.
    pub(crate) fn rank(&self) -> usize {
        self.position.rank
    }

    /// If `region` is shared memory, returns its block's seat and its index in that block.
    #[inline(always)]
    pub(crate) fn home_of(&self, region: &Region<'_>) -> Option<(usize, usize)> {
        match region.name {
            Name::Shared(index, _) => Some((self.seat(), index)),
            Name::Peer(rank, index, _) => Some((self.seat() - self.rank() + rank, index)),
            _ => None,
        }
    }

    /// Identifies the `mbarrier` at a shared-memory `address`, which may be generic.
    pub(super) fn barrier_at(&self, address: u64) -> BarrierId {
        let (own, address) = (self.rank(), u64::from(address as u32));
        let (other, _) = rank_and_region(nearest_region(address));
        match other.filter(|_| self.launch.shape.blocks_in_cluster() > 1) {
            Some(rank) => BarrierId { rank, address: in_block(address, None) as u32 },
            None => BarrierId { rank: own, address: address as u32 },
        }
    }

    pub(crate) fn warp(&self) -> usize {
        self.position.warp
    }

    pub(crate) fn lanes(&self) -> Mask {
        self.path.mask
    }

    /// Whether the lanes are in a function other than the kernel.
    pub(crate) fn is_in_call(&self) -> bool {
        !self.path.calls.is_empty()
    }

    /// Returns the index of the running function's first register in the warp's register file.
    pub(crate) fn first_register(&self) -> usize {
        self.path.first_register()
    }

    /// Returns the origin of `step`, or else of the innermost call that has a source line. Library
    /// code has no line information, but the call into it has the user's line.
    #[inline]
    pub(crate) fn nearest_line(&self, step: &'l Step) -> &'l Origin {
        if step.origin.source.is_some() {
            return &step.origin;
        }
        let calls = &self.path.calls;
        let call_origin = |depth: usize| {
            let caller =
                depth.checked_sub(1).map_or(self.launch.kernel, |below| calls[below].function);
            Some(&caller.blocks[calls[depth].call].exit.as_ref()?.step.origin)
        };
        let mut origins = (0..calls.len()).rev().filter_map(call_origin);
        origins.find(|origin| origin.source.is_some()).unwrap_or(&step.origin)
    }

    pub(crate) fn blame(&self, step: &'l Step) -> Blame {
        let origin =
            Origin { source: self.nearest_line(step).source.clone(), ..step.origin.clone() };
        Blame { origin, warp: self.warp() }
    }
}

pub(crate) enum Location {
    /// An index into the warp's whole register file.
    Register(usize),
    Stack(Range<usize>),
}

/// An access by some lanes of a warp, in one region.
pub(crate) struct Touch<'a> {
    pub(crate) access: Access,
    pub(crate) region: &'a Region<'a>,
    pub(crate) cells: &'a Cells<'a>,
    pub(crate) phase: Phase<'a>,
    /// For a store, returns the byte that a lane writes at an offset within its access.
    pub(crate) stored_byte: Option<&'a dyn Fn(usize, usize) -> u8>,
    /// For an atomic, whether the thread uses the old value.
    pub(crate) is_result_used: bool,
}

/// When an access happens. An asynchronous copy writes at some time between `Issued` and `Landed`.
#[derive(Clone, Copy)]
pub(crate) enum Phase<'a> {
    AtOnce,
    /// A `cp.async` has been issued. The function returns each lane's source address.
    Issued(&'a dyn Fn(usize) -> u64),
    Landed,
    /// Immediate, like `AtOnce`, and made by an instruction that operates on this `mbarrier`.
    Signal(BarrierId),
}

/// A barrier event, at which threads order their accesses by waiting for each other.
#[derive(Clone, Copy)]
pub(crate) enum Gathering {
    /// Lanes of one warp synchronise. `is_whole` is set if all other lanes have exited.
    Lanes { warp: usize, lanes: Mask, is_whole: bool },
    /// A warp arrives at a barrier and goes on, without waiting.
    Arrival { barrier: usize, warp: usize },
    /// A barrier releases these warps. `is_whole` is set if all other warps have exited.
    Warps { barrier: usize, warps: Mask, is_whole: bool },
    /// All threads have arrived at the barrier of the cluster that starts at this seat.
    Cluster,
}

/// Whether the instructions of both ops can be reported to the observer in one call, before the
/// first op runs. That saves a call, and is safe if the observer inspects no value in either.
#[inline(always)]
pub(super) fn are_told_together(first: &Op, second: &Op, block: &Block) -> bool {
    let rule = |op: &Op| {
        let step = &block.steps[op.step as usize];
        (step.guard.is_none() && step.flow.floats.is_none()).then_some(&step.flow.rule)
    };
    let only_computes = |op: &Op| {
        matches!(op.action, Action::Compute(_))
            && matches!(
                rule(op),
                Some(Rule::Arithmetic | Rule::Measure | Rule::Classify | Rule::Move | Rule::Merge)
            )
    };
    let is_transfer = |op| matches!(rule(op), Some(Rule::Load { .. } | Rule::Store(_)));
    first.step == second.step
        || only_computes(first) && (only_computes(second) || is_transfer(second))
}
