//! Identifies who made an access, and when.

use super::trie::{Time, Trie, Who};
use crate::lanes::{LANES, Mask};

/// Some lanes of a running warp.
#[derive(Clone, Copy)]
pub(super) struct Actor {
    /// The slot that the warp's block occupies while it runs. Later blocks reuse the slot.
    pub(super) seat: usize,
    pub(super) warp: usize,
    pub(super) lanes: Mask,
}

/// Which warp or engine made or started an access, and when: an epoch, in vector clock terms.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) time: Time,
    pub(super) block: u32,
    /// Numbers from `LANES` up denote the block's engines, not warps.
    pub(super) warp: u16,
}

impl Moment {
    /// Whether an engine made the access. If so, only a wait for that engine orders the access; a
    /// barrier does not.
    #[inline(always)]
    pub(super) fn is_of_engine(self) -> bool {
        usize::from(self.warp) >= LANES
    }

    /// Returns those of `lanes` whose events at this moment the clock `known` does not cover.
    #[inline]
    pub(super) fn unknown_to(self, known: &Trie, mut lanes: Mask) -> Mask {
        if known.is_empty() {
            return lanes;
        }
        if !self.is_of_engine() {
            lanes &= !known.known_lanes(Who::block(self.block), self.time);
        }
        if lanes == 0 {
            0
        } else {
            lanes & !known.known_lanes(Who::warp(self.block, self.warp.into()), self.time)
        }
    }
}
