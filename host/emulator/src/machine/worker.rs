//! One host thread's share of a launch.
//!
//! A worker runs a block to completion if it can. A block that waits for another block is
//! suspended, and the next block starts alongside it, up to the number that would be resident on a
//! GPU. That lets a whole grid synchronise at a barrier. In a launch with clusters, all of this
//! applies to whole clusters instead of blocks.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::thread;
use std::time::Duration;

use super::block::Pause;
use super::cluster::Cluster;
use super::core::Core;
use super::observer::Attention;
use crate::fault::{Cause, Fault};

/// A block's time slice: the cost that it may spend before control returns to the worker.
const ALLOWANCE: u64 = 1 << 22;

/// The lower bound on the step count from which a core's no-progress budget is derived.
///
/// The per-thread step limit alone would take 32 times as long to stop an infinite loop in which a
/// barrier keeps 32 warps in step. So each core also has a budget, worth a few seconds, for running
/// while no thread exits or reaches new memory. The budget scales with the step limit.
const LEAST_STEPS: u64 = 100_000_000;

/// The number of times that a stalled worker yields its CPU before it starts to sleep instead.
const YIELDS: u32 = 1000;

/// The work queue from which a launch's workers take blocks.
#[repr(align(128))]
pub(super) struct Queue {
    pub(super) next: AtomicU64,
    /// The number of blocks that a worker claims at a time.
    pub(super) batch: u64,
    /// Blocks from this index on need not run: they do not exist, or an earlier block has faulted.
    pub(super) end: AtomicU64,
    /// The maximum number of resident (started but unfinished) blocks per worker.
    pub(super) seats: usize,
    /// The number of workers that have a block which is not stalled.
    pub(super) busy: AtomicU32,
}

pub(super) struct Worker<'a, 'l> {
    pub(super) core: Core<'a, 'l>,
    queue: &'a Queue,
    claimed: Range<u64>,
    /// The started but unfinished clusters. The next to run is at the front.
    resident: VecDeque<Box<Cluster<'l>>>,
    #[expect(clippy::vec_box, reason = "they are large, and move often")]
    vacant: Vec<Box<Cluster<'l>>>,
    seats_made: usize,
    /// The number of stalls since a block last ended or used up its time slice.
    stalls: usize,
    /// The number of times since then that the worker has had nothing to run.
    rests: u32,
}

impl<'a, 'l> Worker<'a, 'l> {
    pub(super) fn new(core: Core<'a, 'l>, queue: &'a Queue) -> Self {
        queue.busy.fetch_add(1, Relaxed);
        let (resident, vacant) = Default::default();
        Self { core, queue, claimed: 0..0, resident, vacant, seats_made: 0, stalls: 0, rests: 0 }
    }

    /// Runs blocks until none is left. An error includes the index of the block that faulted.
    pub(super) fn work(&mut self) -> Result<(), (u64, Box<Fault>)> {
        while !self.resident.is_empty() || self.admit() {
            let index = self.resident[0].index;
            if let Err(fault) = self.run_first() {
                self.queue.end.fetch_min(index, Relaxed);
                return Err((index, fault));
            }
        }
        Ok(())
    }

    /// Starts another block if one remains and a seat is free. Returns whether it did.
    fn admit(&mut self) -> bool {
        if self.resident.len() >= self.queue.seats {
            return false;
        }
        if self.claimed.is_empty() {
            let first = self.queue.next.fetch_add(self.queue.batch, Relaxed);
            self.claimed = first..first + self.queue.batch;
        }
        let Some(index) = self.claimed.next().filter(|&index| index < self.queue.end.load(Relaxed))
        else {
            return false;
        };
        let mut cluster = self.vacant.pop().unwrap_or_else(|| {
            self.seats_made += 1;
            Box::new(Cluster::new(self.core.memory.launch, self.seats_made - 1))
        });
        cluster.start(index, &mut self.core);
        self.resident.push_front(cluster);
        true
    }

    fn run_first(&mut self) -> Result<(), Box<Fault>> {
        let polls = self.core.tally.polls;
        let pause = loop {
            let pause = self.resident[0].resume(ALLOWANCE, &mut self.core)?;
            if pause == Pause::Ended {
                break pause;
            }
            // After a fault, the block that this one waits for may never run.
            let end = self.queue.end.load(Relaxed);
            let is_doomed =
                end < self.core.memory.launch.shape.clusters() && pause == Pause::Stalled;
            if self.resident[0].index >= end || is_doomed {
                self.resident.pop_front();
                return Ok(());
            }
            self.check_budget()?;
            if pause == Pause::Stalled || self.core.tally.polls > polls {
                break pause;
            }
        };

        if pause == Pause::Ended {
            self.vacant.extend(self.resident.pop_front());
            self.wake();
            return Ok(());
        }
        self.resident.rotate_left(1);
        if pause == Pause::Expired {
            self.wake();
            self.admit();
            return Ok(());
        }
        self.stalls += 1;
        if !self.admit() && self.stalls >= self.resident.len() {
            self.rest();
        }
        Ok(())
    }

    fn check_budget(&mut self) -> Result<(), Box<Fault>> {
        let (tally, limits) = (&self.core.tally, self.core.memory.launch.limits);
        // An observer slows execution down, so reduce the budget to match.
        let share = if self.core.attention == Attention::Blocks { 1 } else { 3 };
        let steps = limits.steps.max(LEAST_STEPS) / share;
        // A step limit below `LEAST_STEPS` is meant to be reached before this check fires.
        let is_stuck =
            limits.steps >= LEAST_STEPS && tally.polls - tally.polls_at_change > steps / 8;
        if is_stuck || tally.spent - tally.spent_at_progress > steps.saturating_mul(5) {
            let is_full =
                self.resident.len() >= self.queue.seats && self.stalls >= self.resident.len();
            let is_waiting_for_more =
                is_full && self.queue.next.load(Relaxed) < self.queue.end.load(Relaxed);
            let cause = if is_waiting_for_more {
                Cause::NoRoom(limits.resident_blocks)
            } else {
                Cause::NoProgress
            };
            return Err(self.resident[0].fault(cause));
        }
        Ok(())
    }

    /// Backs off when all this worker's blocks are stalled. While another worker is busy, the wait
    /// does not count against the no-progress budget.
    fn rest(&mut self) {
        if self.rests == 0 {
            self.queue.busy.fetch_sub(1, Relaxed);
        }
        self.rests = self.rests.saturating_add(1);
        if self.queue.busy.load(Relaxed) > 0 {
            self.core.tally.note_progress();
            if self.rests < YIELDS {
                thread::yield_now()
            } else {
                thread::sleep(Duration::from_millis(1))
            }
        }
    }

    fn wake(&mut self) {
        self.stalls = 0;
        if std::mem::take(&mut self.rests) > 0 {
            self.queue.busy.fetch_add(1, Relaxed);
        }
    }
}

impl Drop for Worker<'_, '_> {
    fn drop(&mut self) {
        self.wake();
        self.queue.busy.fetch_sub(1, Relaxed);
    }
}
