//! A block's engines: the units that run bulk copies or matrix products asynchronously for its threads.
//!
//! One engine's accesses end in the order in which they were started. So an engine has an entry in the
//! clocks, like a warp, and a wait for the engine is ordered after all the work that it was given before
//! some time.

use std::collections::{BTreeMap, VecDeque};

use super::clock::Clock;
use crate::device::MAX_THREADS;
use crate::lanes::LANES;

/// A wait can leave no more groups than this, in practice. Older ones are merged.
const MOST_GROUPS: usize = 256;

const THREADS: usize = MAX_THREADS as usize;

pub(super) fn products_of(warp: usize) -> usize {
    LANES + warp
}

/// A thread can wait for the reads of its copies alone, so those have an engine of their own.
pub(super) fn copies_of(thread: usize, reads: bool) -> usize {
    2 * LANES + 2 * thread + usize::from(reads)
}

#[derive(Default)]
pub(super) struct Engines {
    /// By the address of each `mbarrier`.
    barriers: BTreeMap<u32, (usize, Gate)>,
    /// That of the cluster's barrier, in its first block.
    pub(super) cluster: Gate,
    /// By thread: the groups that it has committed, as they will be when they have read, and when they have ended.
    pub(super) copies: BTreeMap<usize, Groups<[Clock; 2]>>,
    /// By warp.
    pub(super) products: BTreeMap<usize, Groups<Clock>>,
}

/// A barrier with phases.
#[derive(Default)]
pub(super) struct Gate {
    /// What has been released there, and what had been when a phase last ended.
    pub(super) gathered: Clock,
    pub(super) passed: Clock,
}

impl Engines {
    /// With the number of the engine whose copies signal it.
    pub(super) fn barrier(&mut self, address: u32) -> (usize, &mut Gate) {
        let next = copies_of(THREADS, false) + self.barriers.len();
        let (engine, gate) =
            self.barriers.entry(address).or_insert_with(|| (next, Gate::default()));
        (*engine, gate)
    }
}

/// Each has what all before it have.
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

    /// The last of the first `count`.
    pub(super) fn up_to(&self, count: u32) -> Option<&T> {
        self.before_newest(self.count.saturating_sub(count))
    }

    pub(super) fn before_newest(&self, newest: u32) -> Option<&T> {
        self.newest.get(newest as usize).or(self.newest.back()).filter(|_| newest < self.count)
    }
}
