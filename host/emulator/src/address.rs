//! The emulated address spaces.
//!
//! Each buffer, shared variable and stack frame is a region with a wide gap on both sides, so that a stray
//! index lands in no other region and can be traced to its own. A variable starts at an odd multiple of its
//! alignment, so that code which assumes a larger alignment fails.

use zigkernel_ptx::Space;

/// An address in any space but global memory is a region's number, then an offset.
pub(crate) const REGION_BITS: u32 = 20;

/// This many regions fit in 32 bits, with a few to spare for [`stray_address`].
pub(crate) const MAX_REGIONS: usize = 4080;

const SPACES: [Space; 5] = [Space::Global, Space::Shared, Space::Local, Space::Param, Space::Const];

/// How far into its region a variable starts.
pub(crate) fn skew_for(alignment: u32) -> u32 {
    alignment.min(1 << (REGION_BITS - 3))
}

/// What an address in `space` becomes when it is converted for another space.
pub(crate) fn stray_address(space: Space) -> u64 {
    region_address(MAX_REGIONS + SPACES.iter().position(|&each| each == space).unwrap_or(0))
}

/// The space that a [`stray_address`] came from.
pub(crate) fn strayed_from(address: u64) -> Option<Space> {
    SPACES.get(nearest_region(address).checked_sub(MAX_REGIONS)?).copied()
}

pub(crate) fn space_name(space: Space) -> &'static str {
    match space {
        Space::Shared => "shared",
        Space::Local => "local",
        Space::Param => "parameter",
        Space::Const => "constant",
        Space::Global | Space::Reg => "global",
    }
}

/// The address of a region. They count from 1, so that null belongs to none.
pub(crate) const fn region_address(index: usize) -> u64 {
    (index as u64 + 1) << REGION_BITS
}

/// The region that `address` is in or near. No region fills more than half of its address range, so the last
/// quarter counts as just before the next region.
#[inline(always)]
pub(crate) fn nearest_region(address: u64) -> usize {
    (address.wrapping_add(1 << (REGION_BITS - 2)) >> REGION_BITS).wrapping_sub(1) as usize
}

/// The most blocks that a cluster can have.
pub(crate) const LARGEST_CLUSTER: usize = 16;

/// The distance, in regions, between the shared memories of consecutive blocks in a cluster.
pub(crate) const REGIONS_IN_CLUSTER: usize = MAX_REGIONS / (LARGEST_CLUSTER + 1);

/// The block's rank (`None` for the running block), and the region within that block.
pub(crate) fn rank_and_region(region: usize) -> (Option<usize>, usize) {
    ((region / REGIONS_IN_CLUSTER).checked_sub(1), region % REGIONS_IN_CLUSTER)
}

/// `mapa`: the same place as `address`, in the block of `rank` or else in the running one.
pub(crate) fn in_block(address: u64, rank: Option<usize>) -> u64 {
    let region = nearest_region(address);
    let wanted = match rank {
        _ if region >= MAX_REGIONS => return address,
        Some(LARGEST_CLUSTER..) => return 0,
        _ => rank.map_or(0, |rank| rank + 1) * REGIONS_IN_CLUSTER + rank_and_region(region).1,
    };
    address.wrapping_sub(region_address(region)).wrapping_add(region_address(wanted))
}

/// Generic addresses from here on are not global memory.
pub(crate) const WINDOWS: u64 = 0x7f00_0000_0000_0000;
const WINDOW_BITS: u32 = 40;

/// A function's address is this plus its index.
pub(crate) const FUNCTIONS: u64 = WINDOWS + (5 << WINDOW_BITS);

/// Where a space starts among generic addresses.
pub(crate) const fn window(space: Space) -> u64 {
    match space {
        Space::Shared => WINDOWS + (1 << WINDOW_BITS),
        Space::Local => WINDOWS + (2 << WINDOW_BITS),
        Space::Param => WINDOWS + (3 << WINDOW_BITS),
        Space::Const => WINDOWS + (4 << WINDOW_BITS),
        Space::Global | Space::Reg => 0,
    }
}

/// The space that a generic address points into.
#[inline(always)]
pub(crate) fn space_of(address: u64) -> Space {
    let nearest_window = address.wrapping_sub(WINDOWS).wrapping_add(1 << (WINDOW_BITS - 1));
    match nearest_window >> WINDOW_BITS {
        1 => Space::Shared,
        2 => Space::Local,
        3 => Space::Param,
        4 => Space::Const,
        _ => Space::Global,
    }
}
