//! The events that the machine sends to observers, such as the checks. An observer can stop the launch with a fault.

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

/// How much an observer wants to hear of. The machine spends nothing on the rest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Attention {
    /// Only the start and the end of each block of threads. A warp that shuffles from a lane which takes no
    /// part has `Steps` from then on, and so have all in a kernel with a `wgmma`.
    Blocks,
    /// Also memory, fences and barriers.
    Accesses,
    /// Also every instruction, call and shuffle.
    Steps,
}

/// Each core has its own. The blocks of threads that it has started and not ended each have a seat.
#[expect(unused_variables, reason = "an observer ignores what it has no use for")]
pub(crate) trait Observer<'l> {
    fn attention(&self) -> Attention;

    fn block_starts(&mut self, seat: usize, block: u64) {}

    fn block_ends(&mut self, seat: usize) -> Result<(), Box<Fault>> {
        Ok(())
    }

    /// The lanes enter a function, also the kernel, whose variables have this `range` of their stacks.
    fn function_starts(
        &mut self,
        site: &Site<'_, 'l>,
        function: &'l Function,
        range: Range<usize>,
    ) {
    }

    /// They hand over an argument or a result.
    fn value_passes(&mut self, site: &Site<'_, 'l>, from: Location, to: Location) {}

    /// They are about to run `block`. Gives whether it can do without hearing of the steps.
    fn skips_steps(&mut self, site: &Site<'_, 'l>, block: &'l Block) -> bool {
        true
    }

    /// Whether a load has since made it want the rest of them.
    fn needs_steps(&self) -> bool {
        false
    }

    /// They are about to run these steps of `block`. The step after the last is its end, with its exit.
    fn steps(
        &mut self,
        site: &Site<'_, 'l>,
        block: &'l Block,
        steps: Range<usize>,
        registers: &Registers<'_>,
    ) -> Result<(), Box<Trap>> {
        Ok(())
    }

    /// Some of them are about to touch memory.
    fn access(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        touch: &Touch<'_>,
    ) -> Result<(), Box<Trap>> {
        Ok(())
    }

    fn fence(&mut self, site: &Site<'_, 'l>, ordering: Ordering, mask: Mask) {}

    /// They have got into `to` what the lanes in `sources` brought to a shuffle, if those are in `group`.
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

    /// Of their block, in its cluster.
    pub(crate) fn rank(&self) -> usize {
        self.position.rank
    }

    /// If `region` is shared memory: the seat of its block, and its index there.
    #[inline(always)]
    pub(crate) fn home_of(&self, region: &Region<'_>) -> Option<(usize, usize)> {
        match region.name {
            Name::Shared(index, _) => Some((self.seat(), index)),
            Name::Peer(rank, index, _) => Some((self.seat() - self.rank() + rank, index)),
            _ => None,
        }
    }

    /// `address` is one in shared memory, and may be generic.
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

    /// Whether they are in another function than the kernel.
    pub(crate) fn is_in_call(&self) -> bool {
        !self.path.calls.is_empty()
    }

    /// The number among all the warp's registers of the running function's first.
    pub(crate) fn first_register(&self) -> usize {
        self.path.first_register()
    }

    /// Library code carries no lines; the nearest call into it has the user's.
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
    /// Among all the warp's registers.
    Register(usize),
    Stack(Range<usize>),
}

/// An access by some lanes of a warp, in one region.
pub(crate) struct Touch<'a> {
    pub(crate) access: Access,
    pub(crate) region: &'a Region<'a>,
    pub(crate) cells: &'a Cells<'a>,
    pub(crate) phase: Phase<'a>,
    /// For a store, what a lane writes at an offset within its access.
    pub(crate) stored_byte: Option<&'a dyn Fn(usize, usize) -> u8>,
    /// For an atomic, whether the thread looks at the old value.
    pub(crate) is_result_used: bool,
}

/// An asynchronous copy writes at some time between its two.
#[derive(Clone, Copy)]
pub(crate) enum Phase<'a> {
    AtOnce,
    /// With each lane's source address.
    Issued(&'a dyn Fn(usize) -> u64),
    Landed,
    /// It is at once too, by an instruction on this `mbarrier`.
    Signal(BarrierId),
}

/// Threads that order their accesses by waiting for each other.
#[derive(Clone, Copy)]
pub(crate) enum Gathering {
    /// Lanes of one warp; `is_whole` if the others have exited.
    Lanes { warp: usize, lanes: Mask, is_whole: bool },
    /// A warp arrives at a barrier and goes on, without waiting.
    Arrival { barrier: usize, warp: usize },
    /// A barrier lets these warps go; `is_whole` if the others have exited.
    Warps { barrier: usize, warps: Mask, is_whole: bool },
    /// All threads have arrived at the barrier of the cluster that starts at this seat.
    Cluster,
}

/// Whether the observer hears of the instructions of both ops before the first runs. That saves a call, and does no
/// harm where it looks at no value in either.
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
