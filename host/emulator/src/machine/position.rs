//! A warp's position in the launch, and the values that depend on it.

use super::contents::Contents;
use super::launch::Launch;
use crate::memory::{Name, Region};
use crate::program::{Access, Effect};

/// Identifies a warp within its launch.
pub(super) struct Position {
    pub(super) block: u64,
    pub(super) block_index: [u32; 3],
    /// The block's slot among the thread blocks that take turns on one core.
    pub(super) seat: usize,
    /// The block's rank in its cluster. The blocks of a cluster have consecutive seats.
    pub(super) rank: usize,
    pub(super) warp: usize,
    /// Each lane's thread index, by axis.
    pub(super) threads: [Contents; 3],
}

/// The context from which special registers and kernel parameters are read.
pub(super) struct Surroundings<'a, 'l> {
    pub(super) launch: &'l Launch<'l>,
    pub(super) position: &'a Position,
    /// How many calls deep the lanes are.
    pub(super) depth: usize,
    pub(super) clock: u64,
}

impl Surroundings<'_, '_> {
    #[inline(never)]
    pub(super) fn parameter(&self, offset: u32, size: u8) -> u64 {
        let (region, access) =
            (Region::whole(0, self.launch.params, Name::Params), Access::weak(Effect::Read, size));
        let cells =
            region.check(offset.into(), access, 0, None).expect("the decoder has checked it");
        cells.load_one(0, size)
    }
}
