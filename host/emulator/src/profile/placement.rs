//! Where a GPU would place the variables. The emulator keeps variables apart and gives each only
//! its minimum alignment, so that bugs show. Profiling that layout would count sectors and
//! conflicts that no GPU has.

use std::ops::Range;

use zigkernel_ptx::Space;

use crate::address::{
    REGION_BITS, nearest_region, rank_and_region, region_address, space_of, window,
};
use crate::lanes::{Mask, Row, first_lane, mask_where};
use crate::machine::Launch;

/// The alignment of a global variable on a GPU, which is the same as that of a buffer.
const ALIGNMENT: u64 = 256;

pub(super) struct Placement {
    /// For each shared-memory region, the offset from an emulator address to the GPU's address.
    shared: Vec<u64>,
    globals: Vec<Range<u64>>,
}

impl Placement {
    /// Lays out the kernel's shared variables consecutively, with dynamic shared memory last.
    pub(super) fn new(launch: &Launch<'_>) -> Self {
        let Launch { program, kernel, .. } = launch;
        let (mut shared, mut end) = (vec![0; program.shared.len()], 0u64);
        for &region in kernel.shared.range(1..).chain(kernel.shared.get(&0)) {
            let (size, skew) =
                (u64::from(program.shared[region].size), u64::from(program.shared[region].skew));
            // The first variable is word-aligned. Assume that the others are too.
            let start = end.next_multiple_of(skew.max(4));
            shared[region] =
                start.wrapping_sub(region_address(region) + u64::from(launch.shared_skews[region]));
            end = start + size;
        }
        let globals = program
            .variables
            .iter()
            .map(|variable| variable.address..variable.address + variable.size as u64);
        Self { shared, globals: globals.collect() }
    }

    /// Translates addresses to those that a GPU would use. The lanes in `mask` must all address
    /// `space`, possibly through generic addresses.
    #[inline(always)]
    pub(super) fn on_card(&self, space: Space, addresses: &Row, mask: Mask) -> Row {
        let first = addresses.get(first_lane(mask));
        let is_elsewhere = |lane: usize| (addresses.low[lane] ^ first as u32) >> REGION_BITS != 0;
        if space == Space::Shared && mask & mask_where(is_elsewhere) != 0 {
            return Row::from_fn(|lane| {
                addresses.get(lane).wrapping_add(self.shift(space, addresses.get(lane)))
            });
        }
        let shift = self.shift(space, first);
        Row::from_fn(|lane| addresses.get(lane).wrapping_add(shift))
    }

    fn shift(&self, space: Space, address: u64) -> u64 {
        if space == Space::Shared {
            let window = window(space_of(address));
            let region = nearest_region(address.wrapping_sub(window));
            let in_peer = || self.shared.get(rank_and_region(region).1);
            return self.shared.get(region).or_else(in_peer).unwrap_or(&0).wrapping_sub(window);
        }
        let variable = self.globals.iter().find(|variable| variable.contains(&address));
        variable.map_or(0, |variable| (variable.start % ALIGNMENT).wrapping_neg())
    }
}
