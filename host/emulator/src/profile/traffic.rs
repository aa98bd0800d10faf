//! Computes the cost of a warp's memory request from its addresses: sectors and bank conflicts.

use std::ops::AddAssign;

use zigkernel_ptx::Space;

use crate::lanes::{
    ALL, LANES, Mask, Row, Words, first_lane, has_lane, lanes, mask_where, ones_if, words,
};
use crate::machine::Volume;

const SECTOR: u64 = 32;
const BANKS: u64 = 32;
const BANK_WIDTH: u64 = 4;

/// The cost of one request, or the sum over several.
#[derive(Clone, Copy, Default)]
pub(super) struct Traffic {
    pub(super) requests: u64,
    /// Sectors in global memory, and wavefronts in shared memory.
    pub(super) units: u64,
    pub(super) ideal_units: u64,
    /// Lanes with the same address count once, except on the stack.
    pub(super) bytes: u64,
    /// The number of lanes whose address repeats that of an earlier lane.
    pub(super) repeats: u64,
}

impl AddAssign for Traffic {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.requests += other.requests;
        self.units += other.units;
        self.ideal_units += other.ideal_units;
        self.bytes += other.bytes;
        self.repeats += other.repeats;
    }
}

/// The access that each lane makes.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    /// The size in bytes, which is also the alignment.
    pub(super) size: u8,
    /// Whether pairs of lanes with the same address can share one transfer from shared memory, as
    /// in a plain load. That halves the number of phases of a wide access.
    pub(super) can_pair: bool,
}

#[inline(always)]
pub(super) fn of(space: Space, addresses: &Row, mask: Mask, kind: Kind) -> Traffic {
    let (size, active) = (u64::from(kind.size), u64::from(mask.count_ones()));
    let (elements, units, ideal_units) = match space {
        Space::Global => {
            let sectors = count_pieces(addresses, mask, SECTOR);
            let elements =
                if sectors == active { active } else { count_pieces(addresses, mask, size) };
            (elements, sectors, (elements * size).div_ceil(SECTOR))
        }
        Space::Shared if size == BANK_WIDTH => {
            let (elements, wavefronts) = nearby_words(&addresses.low, mask).unwrap_or_else(|| {
                let chosen = one_for_each_piece(&addresses.low, mask, size);
                (chosen.count_ones().into(), most_in_a_bank(&addresses.low, chosen, size))
            });
            (elements, wavefronts, 1)
        }
        Space::Shared => {
            let (wavefronts, phases) = wavefronts(&addresses.low, mask, kind);
            (count_pieces(addresses, mask, size), wavefronts, phases)
        }
        _ => (active, 0, 0),
    };
    Traffic { requests: 1, units, ideal_units, bytes: elements * size, repeats: active - elements }
}

/// Returns the global and the shared traffic of a bulk copy or a `wgmma`. These access whole rows
/// of the banks, so they have no bank conflicts.
pub(super) fn in_bulk(volume: Volume) -> (Traffic, Traffic) {
    let traffic = |bytes: u64, units, unit| Traffic {
        requests: if bytes > 0 { volume.requests } else { 0 },
        units,
        ideal_units: bytes.div_ceil(unit),
        bytes,
        repeats: 0,
    };
    let line = BANKS * BANK_WIDTH;
    (
        traffic(volume.global_bytes, volume.global_sectors, SECTOR),
        traffic(volume.shared_bytes, volume.shared_bytes.div_ceil(line), line),
    )
}

/// Returns the number of shared-memory wavefronts, and their minimum: the number of phases.
///
/// The banks deliver 128 bytes at once, so 8-byte accesses run in two phases of 16 lanes, and
/// 16-byte accesses in four. Only lanes in the same phase can conflict.
fn wavefronts(addresses: &Words, mask: Mask, kind: Kind) -> (u64, u64) {
    let width = u64::from(kind.size).max(BANK_WIDTH);
    let is_paired = |distance| {
        lanes(mask).all(|lane| {
            !has_lane(mask, lane ^ distance) || addresses[lane] == addresses[lane ^ distance]
        })
    };
    let is_packed = kind.can_pair && (is_paired(1) || is_paired(2));
    let in_a_phase =
        ((BANKS * BANK_WIDTH / width) as usize * if is_packed { 2 } else { 1 }).min(LANES);
    let (mut wavefronts, mut phases) = (0, 0);
    for first in (0..LANES).step_by(in_a_phase) {
        let phase = mask & Mask::MAX >> (LANES - in_a_phase) << first;
        wavefronts += most_in_a_bank(addresses, one_for_each_piece(addresses, phase, width), width);
        phases += u64::from(phase != 0);
    }
    (wavefronts, phases)
}

/// Returns the number of distinct words that the lanes touch, and the most in any one bank. This is
/// a fast path for histograms: it keeps each bank's rows in a 32-bit set, so it returns `None`
/// unless all words lie within a window of 32 rows around the first lane.
#[inline(always)]
fn nearby_words(addresses: &Words, mask: Mask) -> Option<(u64, u64)> {
    let rows = words(|lane| addresses[lane] / (BANKS * BANK_WIDTH) as u32);
    let lowest = rows[first_lane(mask)].wrapping_sub(u32::BITS / 2);
    if mask & mask_where(|lane| rows[lane].wrapping_sub(lowest) >= u32::BITS) != 0 {
        return None;
    }
    let bits = words(|lane| 1 << (rows[lane] % u32::BITS) & ones_if(has_lane(mask, lane)));
    let banks = words(|lane| addresses[lane] / BANK_WIDTH as u32 % BANKS as u32);
    let mut sets = [0u32; BANKS as usize];
    for lane in 0..LANES {
        sets[banks[lane] as usize % BANKS as usize] |= bits[lane];
    }
    let (mut all, mut most) = (0, 0);
    for set in sets {
        (all, most) = (all + set.count_ones(), most.max(set.count_ones()));
    }
    Some((all.into(), most.into()))
}

/// Counts the distinct aligned pieces of `size` bytes that the lanes touch.
#[inline(always)]
fn count_pieces(addresses: &Row, mut mask: Mask, size: u64) -> u64 {
    let mut count = 0;
    while mask != 0 {
        let near =
            mask & mask_where(|lane| addresses.high[lane] == addresses.high[first_lane(mask)]);
        count += u64::from(one_for_each_piece(&addresses.low, near, size).count_ones());
        mask &= !near;
    }
    count
}

/// Picks one lane for each distinct aligned piece of `size` bytes that the lanes touch.
///
/// Each lane writes its number into a hash slot for its piece, and the last write wins. Lanes that
/// lose to a different piece try again. With random addresses, this is much faster than a search,
/// which has to branch.
#[inline(always)]
fn one_for_each_piece(addresses: &Words, mut mask: Mask, size: u64) -> Mask {
    const SLOT_BITS: u32 = 10;
    let pieces = words(|lane| addresses[lane] >> size.trailing_zeros());
    let slots = words(|lane| pieces[lane].wrapping_mul(0x9e37_79b9) >> (32 - SLOT_BITS));
    let (mut winners, mut chosen) = ([0u8; 1 << SLOT_BITS], 0);
    while mask != 0 {
        let mut losers = 0;
        each_lane(mask, |lane| winners[slots[lane] as usize % (1 << SLOT_BITS)] = lane as u8);
        each_lane(mask, |lane| {
            let winner = usize::from(winners[slots[lane] as usize % (1 << SLOT_BITS)]) % LANES;
            chosen |= 1 << winner;
            losers |= Mask::from(pieces[winner] != pieces[lane]) << lane;
        });
        mask = losers;
    }
    chosen
}

/// Returns the largest number of lanes that hit one bank. Each lane in `mask` must touch a
/// different piece of `size` bytes.
#[inline(always)]
fn most_in_a_bank(addresses: &Words, mask: Mask, size: u64) -> u64 {
    let banks =
        words(|lane| (addresses[lane] & !(size as u32 - 1)) / BANK_WIDTH as u32 % BANKS as u32);
    let (mut depths, mut most) = ([0u32; BANKS as usize], 0);
    for lane in 0..LANES {
        let depth = &mut depths[banks[lane] as usize % BANKS as usize];
        *depth += u32::from(has_lane(mask, lane));
        most = most.max(*depth);
    }
    most.into()
}

/// Visits the lanes in `mask`. A full warp has its own loop, which the compiler can unroll.
#[inline(always)]
fn each_lane(mask: Mask, mut visit: impl FnMut(usize)) {
    if mask == ALL {
        for lane in 0..LANES {
            visit(lane);
        }
    } else {
        for lane in lanes(mask) {
            visit(lane);
        }
    }
}
