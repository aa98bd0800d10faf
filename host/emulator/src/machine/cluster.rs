//! Clusters: blocks that start together and can access each other's shared memory. In a launch
//! without clusters, each block is its own cluster. A cluster's storage is reused for the next
//! cluster.

use std::mem::{swap, take};

use super::block::{Pause, ThreadBlock};
use super::commons::Commons;
use super::core::Core;
use super::deadlock;
use super::launch::Launch;
use super::observer::Gathering;
use super::view::Member;
use super::warp::Outcome;
use crate::fault::{Cause, Fault};
use crate::memory::Bytes;

/// Shared memory is filled with this byte, which reads as NaN, so that a kernel that assumes zeros
/// fails visibly.
const UNWRITTEN: u8 = 0xff;

/// A thread may do other work when an `mbarrier` wait times out. After this many timeouts with no
/// progress, the cluster is reported as deadlocked.
const MOST_TIMEOUTS: u32 = 4096;

pub(super) struct Cluster<'l> {
    pub(super) index: u64,
    /// `blocks` and `members` are indexed by rank.
    blocks: Vec<ThreadBlock<'l>>,
    /// `members` and `commons` are swapped into the `Core` while the cluster runs.
    members: Vec<Member>,
    commons: Commons<'l>,
}

impl<'l> Cluster<'l> {
    /// `number` counts the clusters that this core has already created, and determines the seats.
    pub(super) fn new(launch: &'l Launch<'l>, number: usize) -> Self {
        let size = launch.shape.blocks_in_cluster();
        let member = |_| {
            let variables = &launch.program.shared;
            let mut shared = Vec::from_iter(variables.iter().map(|_| None));
            for &region in &launch.kernel.shared {
                let size =
                    if region == 0 { launch.shape.dynamic_shared } else { variables[region].size };
                shared[region] = Some(Bytes::new(size, launch.shared_skews[region]));
            }
            Member { shared, has_exited: false }
        };
        Self {
            index: 0,
            blocks: (0..size)
                .map(|rank| ThreadBlock::new(launch, number * size + rank, rank))
                .collect(),
            members: (0..size).map(member).collect(),
            commons: Commons::default(),
        }
    }

    pub(super) fn start(&mut self, index: u64, core: &mut Core<'_, 'l>) {
        let launch = core.memory.launch;
        self.index = index;
        self.commons.clear();
        for (rank, (block, member)) in self.blocks.iter_mut().zip(&mut self.members).enumerate() {
            for &region in &launch.kernel.shared {
                if let Some(bytes) = &mut member.shared[region] {
                    bytes.as_mut_slice().fill(UNWRITTEN);
                }
            }
            member.has_exited = false;
            block.start(launch.shape.block_in_cluster(index, rank), core);
        }
    }

    /// Runs the cluster until it has to pause. Never returns `Blocked`. `allowance` is each block's
    /// time slice.
    pub(super) fn resume(&mut self, allowance: u64, core: &mut Core<'_, 'l>) -> Outcome<Pause> {
        self.trade(core);
        let pause = self.run(allowance, core);
        self.trade(core);
        pause
    }

    fn trade(&mut self, core: &mut Core<'_, 'l>) {
        swap(&mut self.members, &mut core.memory.members);
        swap(&mut self.commons, &mut core.commons);
    }

    fn run(&mut self, allowance: u64, core: &mut Core<'_, 'l>) -> Outcome<Pause> {
        let (end, mut timeouts) = (core.tally.spent + allowance, 0);
        loop {
            let before = (core.commons.changes, core.tally.spent_at_progress);
            let mut pause = Pause::Ended;
            for block in self.blocks.iter_mut().filter(|block| !block.has_ended()) {
                pause = pause.max(block.resume(allowance, core)?);
            }
            if pause == Pause::Ended {
                return Ok(pause);
            }
            let alive = self.blocks.iter().flat_map(|block| &block.warps).map(|warp| warp.alive);
            if core.commons.try_open(alive) {
                core.observer.threads_meet(self.blocks[0].seat, Gathering::Cluster);
            }
            if before.0 == core.commons.changes && pause != Pause::Expired {
                timeouts = if before.1 == core.tally.spent_at_progress { timeouts + 1 } else { 0 };
                if timeouts > MOST_TIMEOUTS {
                    return Err(deadlock::report(&self.blocks, &mut core.commons));
                }
                for block in &mut self.blocks {
                    block.time_out(core)?;
                }
                // The cluster may be waiting for another cluster.
                if take(&mut core.tally.has_looked_outside) && timeouts > 1
                    || pause == Pause::Stalled
                {
                    return Ok(Pause::Stalled);
                }
            } else if core.tally.spent > end {
                return Ok(Pause::Expired);
            } else {
                timeouts = 0;
            }
        }
    }

    /// Builds a fault at the position of a runnable warp, or a deadlock report if there is none.
    #[cold]
    pub(super) fn fault(&mut self, cause: Cause) -> Box<Fault> {
        match self.blocks.iter().find(|block| block.can_run()) {
            Some(block) => block.fault(cause),
            None => deadlock::report(&self.blocks, &mut self.commons),
        }
    }
}
