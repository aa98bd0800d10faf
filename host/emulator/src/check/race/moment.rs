//! Identifies who made an access, and when.

use super::trie::{Time, Trie, Who};
use crate::lanes::{LANES, Mask};

/// Some lanes of a running warp.
#[derive(Clone, Copy)]
pub(super) struct Actor {
    pub(super) seat: usize,
    pub(super) warp: usize,
    pub(super) lanes: Mask,
}

/// When a warp did something, or started it.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub(super) time: Time,
    pub(super) block: u32,
    /// The numbers after those of a block's warps stand for its engines.
    pub(super) warp: u16,
}

impl Moment {
    /// Then no barrier orders it, but only a wait for that engine.
    #[inline(always)]
    pub(super) fn is_of_engine(self) -> bool {
        usize::from(self.warp) >= LANES
    }

    /// Those of `lanes` of which `known` does not have what they did at this moment.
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
