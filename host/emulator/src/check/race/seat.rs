//! The race check's ordering state for the threads of one running block.

use super::clock::Clock;
use super::engines::Engines;
use super::knowledge::{Groups, Knowledge};
use super::releases::Releases;
use super::trie::{Time, Who};
use crate::lanes::{ALL, Mask};

#[derive(Default)]
pub(super) struct Seat {
    pub(super) block: u32,
    /// When all its threads last met, when any last synchronised, and when any last released to the device.
    pub(super) met: Time,
    pub(super) synchronised: Time,
    pub(super) released: Time,
    pub(super) warps: Vec<Warp>,
    /// Until some thread has, barriers have nothing to pass on.
    pub(super) has_knowledge: bool,
    /// What its threads release to each other.
    pub(super) releases: Releases,
    /// What those of its cluster do, if it is the first there.
    pub(super) cluster_releases: Releases,
    /// By barrier: what the warps that did not wait have left there.
    pub(super) arrivals: [Knowledge; 16],
    pub(super) engines: Engines,
}

pub(super) struct Warp {
    /// When all its lanes last met.
    pub(super) met: Time,
    pub(super) groups: Groups,
}

/// What the lanes of a warp know without a clock.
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

    /// All that has happened before `now` for any of the lanes.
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
