//! One thread block. Its warps take turns in rounds, and it can be suspended between rounds.

use super::barrier::Barriers;
use super::core::Core;
use super::launch::Launch;
use super::warp::{Outcome, Warp};
use crate::fault::{Cause, Fault};
use crate::lanes::{ALL, LANES, Mask, lanes};
use crate::simd::widest_with;

/// After this many spin-wait iterations per warp with no change, a block is assumed to be waiting
/// for another block.
const PATIENCE: u32 = 64;

/// Why a block has stopped running, ordered from least to most likely to continue without help.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pause {
    Ended,
    /// None of its threads can run.
    Blocked,
    /// Its threads are spin-waiting for something outside the block.
    Stalled,
    /// It has used up its time slice (`allowance`).
    Expired,
}

pub(super) struct ThreadBlock<'l> {
    pub(super) seat: usize,
    rank: usize,
    pub(super) warps: Vec<Warp<'l>>,
    barriers: Barriers,
    /// The warps that have not exited. `runnable` has those of them that are not waiting.
    alive: Mask,
    runnable: Mask,
    /// The cluster's change counter when this block's warps last retried their waits.
    seen_changes: u64,
}

impl<'l> ThreadBlock<'l> {
    pub(super) fn new(launch: &'l Launch<'l>, seat: usize, rank: usize) -> Self {
        let warps =
            (0..launch.shape.warps()).map(|index| Warp::new(launch, seat, rank, index)).collect();
        Self {
            seat,
            rank,
            warps,
            barriers: Barriers::default(),
            alive: 0,
            runnable: 0,
            seen_changes: 0,
        }
    }

    pub(super) fn start(&mut self, index: u64, core: &mut Core<'_, 'l>) {
        core.start_block();
        core.observer.block_starts(self.seat, index);
        let block_index = core.memory.launch.shape.block_index(index);
        for warp in &mut self.warps {
            warp.start(index, block_index, core);
        }
        self.barriers.clear();
        self.alive = ALL >> (LANES - self.warps.len());
        (self.runnable, self.seen_changes) = (self.alive, 0);
    }

    pub(super) fn has_ended(&self) -> bool {
        self.alive == 0
    }

    pub(super) fn can_run(&self) -> bool {
        self.runnable != 0
    }

    /// Runs the block until it has to pause. Its time slice expires after a cost of `allowance`.
    pub(super) fn resume(&mut self, allowance: u64, core: &mut Core<'_, 'l>) -> Outcome<Pause> {
        core.memory.trade_shared(self.rank);
        core.tally.idle_polls = 0;
        let end = core.tally.spent + allowance;
        let pause = widest_with(
            &mut *self,
            end,
            &mut *core,
            #[inline(always)]
            |block, end, core, is_tuned| block.run_rounds(end, core, is_tuned),
        );
        core.memory.trade_shared(self.rank);
        if let Ok(Pause::Ended) = pause {
            core.memory.members[self.rank].has_exited = true;
            core.observer.block_ends(self.seat)?;
        }
        pause
    }

    /// Times out the block's `mbarrier` waits, so that they return false.
    pub(super) fn time_out(&mut self, core: &mut Core<'_, 'l>) -> Outcome {
        core.memory.trade_shared(self.rank);
        let outcome = self.retry(true, core);
        core.memory.trade_shared(self.rank);
        outcome
    }

    #[inline(never)]
    fn retry(&mut self, is_time_up: bool, core: &mut Core<'_, 'l>) -> Outcome {
        self.seen_changes = core.commons.changes;
        for (index, warp) in
            self.warps.iter_mut().enumerate().filter(|(_, warp)| !warp.waiting.is_empty())
        {
            warp.retry(is_time_up, core)?;
            self.runnable |= Mask::from(warp.can_run()) << index;
        }
        Ok(())
    }

    #[inline(always)]
    fn run_rounds(&mut self, end: u64, core: &mut Core<'_, 'l>, is_tuned: bool) -> Outcome<Pause> {
        loop {
            while self.seen_changes != core.commons.changes {
                core.tally.note_change();
                self.retry(false, core)?;
            }
            if self.runnable == 0 {
                return Ok(if self.alive == 0 { Pause::Ended } else { Pause::Blocked });
            }
            if core.memory.has_gone_further.take() {
                core.tally.note_progress();
            }
            if core.memory.has_counted.take() {
                core.tally.note_change();
            }
            if core.tally.idle_polls > PATIENCE * self.warps.len() as u32 {
                return Ok(Pause::Stalled);
            }
            if core.tally.spent > end {
                return Ok(Pause::Expired);
            }
            for index in lanes(self.runnable) {
                let warp = &mut self.warps[index];
                warp.take_turn(core, is_tuned)?;
                if self.barriers.count_plain(warp) {
                    self.runnable &= !(1 << index);
                    continue;
                }
                self.barriers.count(warp, core)?;
                self.alive &= !(Mask::from(warp.alive == 0) << index);
                self.runnable &= !(Mask::from(!warp.can_run()) << index);
                self.runnable |= self.barriers.open(&mut self.warps, self.alive, core)?;
            }
            self.runnable |= self.barriers.open(&mut self.warps, self.alive, core)?;
        }
    }

    /// Builds a fault at the next exit instruction that a runnable warp would reach.
    #[cold]
    pub(super) fn fault(&self, cause: Cause) -> Box<Fault> {
        let warp = &self.warps[self.runnable.trailing_zeros() as usize];
        let running = Some(&warp.path).filter(|path| path.mask != 0);
        let mut path =
            running.or(warp.ready.first()).or(warp.yielded.first()).cloned().unwrap_or_default();
        while path.code(warp.launch.kernel).exit.is_none() {
            path = path.resumed(warp.launch.kernel);
        }
        warp.path_fault(cause, &path)
    }
}
