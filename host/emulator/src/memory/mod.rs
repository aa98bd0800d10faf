//! The emulated address spaces.
//!
//! Each buffer, shared variable and stack frame is a region with a wide gap on both sides, so that
//! a stray index lands in no other region and can be traced to its own.

mod bytes;
mod cells;
mod global;
mod region;
mod view;

use std::fmt;

pub(crate) use bytes::{Bytes, Word};
pub(crate) use cells::Cells;
pub(crate) use global::{Allocation, GlobalMemory, Kind};
pub(crate) use region::{Place, Region, Sharing};
pub(crate) use view::{Recent, View};
use zigkernel_ptx::Space;

/// Shared, local and parameter addresses are 32 bits: a region's number, then an offset.
const REGION_BITS: u32 = 20;
pub(crate) const MAX_REGIONS: usize = (1 << (32 - REGION_BITS)) - 1;

/// The address of a region. They count from 1, so that null belongs to none.
pub(crate) const fn region_address(index: usize) -> u64 {
    (index as u64 + 1) << REGION_BITS
}

/// The region that `address` is in or near. None fills more than half of its addresses, so the last
/// quarter counts as just before the next.
fn nearest_region(address: u64) -> usize {
    (address.wrapping_add(1 << (REGION_BITS - 2)) >> REGION_BITS).wrapping_sub(1) as usize
}

/// Generic addresses from here on are not global memory.
const WINDOWS: u64 = 0x7f00_0000_0000_0000;
const WINDOW_BITS: u32 = 40;

/// A function's address is this plus its index.
pub(crate) const FUNCTIONS: u64 = WINDOWS + (4 << WINDOW_BITS);

/// Where a space starts among generic addresses.
pub(crate) const fn window(space: Space) -> u64 {
    match space {
        Space::Shared => WINDOWS + (1 << WINDOW_BITS),
        Space::Local => WINDOWS + (2 << WINDOW_BITS),
        Space::Param => WINDOWS + (3 << WINDOW_BITS),
        Space::Global | Space::Const | Space::Reg => 0,
    }
}

/// The space that a generic address points into.
pub(crate) fn space_of(address: u64) -> Space {
    let nearest_window = address.wrapping_sub(WINDOWS).wrapping_add(1 << (WINDOW_BITS - 1));
    match nearest_window >> WINDOW_BITS {
        1 => Space::Shared,
        2 => Space::Local,
        3 => Space::Param,
        _ => Space::Global,
    }
}

/// What an instruction does to memory in each lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) effect: Effect,
    /// In bytes; also the alignment that it needs.
    pub(crate) size: u32,
    /// Atomic or volatile: meant to be seen by other threads without a barrier.
    pub(crate) is_strong: bool,
}

impl Access {
    pub(crate) fn new(effect: Effect, size: u32) -> Self {
        Self { effect, size, is_strong: effect == Effect::Atomic }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Read,
    Write,
    Atomic,
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let effect = match self.effect {
            Effect::Read => "read",
            Effect::Write => "write",
            Effect::Atomic => "atomic update",
        };
        write!(f, "{}-byte {effect}", self.size)
    }
}
