//! A block's engines: the units that run its bulk copies and matrix products asynchronously.
//!
//! One engine's accesses end in the order in which they were started. So an engine has an entry in
//! the vector clocks, like a warp, and a wait for the engine is ordered after all the work that the
//! engine was given before some time.

use std::collections::{BTreeMap, VecDeque};

use super::clock::Clock;
use crate::device::MAX_THREADS;
use crate::lanes::LANES;

/// How many commit groups are remembered. In practice no wait leaves more than this pending. Older
/// groups are covered by the oldest one that is kept.
const MOST_GROUPS: usize = 256;

const THREADS: usize = MAX_THREADS as usize;

/// The number of the engine that runs a warp's `wgmma`s.
pub(super) fn products_of(warp: usize) -> usize {
    LANES + warp
}

/// The number of the engine that runs a thread's bulk copies. A thread can wait for just the reads
/// of its copies, so the reads have a separate engine.
pub(super) fn copies_of(thread: usize, reads: bool) -> usize {
    2 * LANES + 2 * thread + usize::from(reads)
}

#[derive(Default)]
pub(super) struct Engines {
    /// The engine number and state of each `mbarrier`, keyed by its address.
    barriers: BTreeMap<u32, (usize, Gate)>,
    /// The state of the cluster's barrier. Only the cluster's first block uses this field.
    pub(super) cluster: Gate,
    /// Each thread's committed groups of bulk copies. A group has two clocks: one for when its
    /// reads have finished, and one for when the whole group has.
    pub(super) copies: BTreeMap<usize, Groups<[Clock; 2]>>,
    /// Each warp's committed groups of `wgmma`s.
    pub(super) products: BTreeMap<usize, Groups<Clock>>,
}

/// The vector clocks of a barrier with phases: an `mbarrier`, or the cluster's barrier.
#[derive(Default)]
pub(super) struct Gate {
    /// All that has been released at the barrier so far.
    pub(super) gathered: Clock,
    /// The value of `gathered` when the last phase ended, which is what a wait acquires.
    pub(super) passed: Clock,
}

impl Engines {
    /// Returns the number of the engine whose copies signal an `mbarrier`, and the barrier's state.
    pub(super) fn barrier(&mut self, address: u32) -> (usize, &mut Gate) {
        let next = copies_of(THREADS, false) + self.barriers.len();
        let (engine, gate) =
            self.barriers.entry(address).or_insert_with(|| (next, Gate::default()));
        (*engine, gate)
    }
}

/// The most recent commit groups, newest first. Each group's clock includes all earlier groups.
#[derive(Default)]
pub(super) struct Groups<T> {
    count: u32,
    newest: VecDeque<T>,
}

impl<T> Groups<T> {
    pub(super) fn commit(&mut self, group: T) {
        if self.newest.len() == MOST_GROUPS {
            self.newest.pop_back();
        }
        self.newest.push_front(group);
        self.count += 1;
    }

    /// Returns the last of the first `count` groups that were committed.
    pub(super) fn up_to(&self, count: u32) -> Option<&T> {
        self.before_newest(self.count.saturating_sub(count))
    }

    /// Returns the last group that has ended if only the `newest` most recent are still pending.
    pub(super) fn before_newest(&self, newest: u32) -> Option<&T> {
        self.newest.get(newest as usize).or(self.newest.back()).filter(|_| newest < self.count)
    }
}
