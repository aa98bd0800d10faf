//! The race check's ordering state for the threads of one running block.

use super::clock::Clock;
use super::engines::Engines;
use super::knowledge::{Groups, Knowledge};
use super::releases::Releases;
use super::trie::{Time, Who};
use crate::lanes::{ALL, Mask};

/// The slot that a block occupies while it runs. Later blocks reuse it.
#[derive(Default)]
pub(super) struct Seat {
    pub(super) block: u32,
    /// When the whole block last met at a barrier.
    pub(super) met: Time,
    /// When any of the block's threads last synchronised.
    pub(super) synchronised: Time,
    /// When any of the block's threads last released at device scope.
    pub(super) released: Time,
    pub(super) warps: Vec<Warp>,
    /// Whether any thread may have non-empty clocks. Until then, barriers have nothing to join.
    pub(super) has_knowledge: bool,
    /// The block-scope releases of this block's threads.
    pub(super) releases: Releases,
    /// The cluster-scope releases of the whole cluster. Only its first block uses this field.
    pub(super) cluster_releases: Releases,
    /// For each barrier, the clocks of the warps that have arrived without waiting.
    pub(super) arrivals: [Knowledge; 16],
    pub(super) engines: Engines,
}

pub(super) struct Warp {
    /// When all lanes of the warp last met at a warp-level barrier.
    pub(super) met: Time,
    pub(super) groups: Groups,
}

/// The events that precede a warp's lanes through program order and through whole-block or
/// whole-warp barriers. Timestamps describe these, so they need no vector clock.
#[derive(Clone, Copy)]
pub(super) struct OwnPast {
    block: u32,
    warp: usize,
    block_met: Time,
    warp_met: Time,
    now: Time,
}

impl Seat {
    pub(super) fn own_past(&self, warp: usize, now: Time) -> OwnPast {
        OwnPast {
            block: self.block,
            warp,
            block_met: self.met,
            warp_met: self.warps[warp].met,
            now,
        }
    }

    /// Returns the clock of all events that happen before `now` for any of `lanes`.
    pub(super) fn past(&self, warp: usize, lanes: Mask, now: Time) -> Clock {
        let mut acquired = Clock::default();
        for (_, knowledge) in self.warps[warp].groups.of(lanes) {
            acquired.join(&knowledge.acquired);
        }
        self.own_past(warp, now).added_to(&acquired, lanes)
    }
}

impl OwnPast {
    pub(super) fn added_to(self, clock: &Clock, own_lanes: Mask) -> Clock {
        let (mut clock, Self { block, warp, now, .. }) = (clock.clone(), self);
        clock.all.learn(Who::block(block), self.block_met);
        if own_lanes == ALL {
            clock.all.learn(Who::warp(block, warp), now);
        } else {
            clock.all.learn(Who::warp(block, warp), self.warp_met);
            clock.all.learn_of_lanes(Who::warp(block, warp), own_lanes, now);
        }
        clock
    }
}
