//! A warp's memory access that has passed the bounds and alignment checks.

use std::ops::Range;

use super::bytes::{Bytes, Word};
use crate::lanes::{ALL, LANES, Mask, Row, Words, first_lane, lanes, last_lane, words};

/// The offset of each lane's address from the lowest address of an access.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    /// The offsets of inactive lanes are unspecified.
    pub(crate) offsets: Words,
    /// The constant stride from each lane to the next, if there is one.
    pub(crate) step: Option<u32>,
    /// An upper bound on the offsets.
    pub(crate) width: u32,
    /// A bit is clear here only if it is clear in every offset, so one test checks all alignments.
    pub(crate) bits: u32,
}

impl Spread {
    /// The largest supported stride. Larger ones are rare, and could overflow.
    pub(crate) const LARGEST_STEP: u32 = 1 << 26;

    #[inline(always)]
    pub(crate) fn even(step: u32, mask: Mask) -> Self {
        let (first, last) = (first_lane(mask) as u32, last_lane(mask) as u32);
        let offsets = words(|lane| (lane as u32).wrapping_sub(first).wrapping_mul(step));
        Self { offsets, step: Some(step), width: step * (last - first), bits: step }
    }
}

/// The locations that a warp's active lanes access, already checked for bounds and alignment.
pub(crate) struct Cells<'a> {
    bytes: &'a Bytes,
    /// The position in `bytes` of the lowest address.
    lowest: usize,
    spread: Spread,
    mask: Mask,
    size: usize,
}

/// Runs `$body` with `$T` as the integer of `$size` bytes.
macro_rules! by_size {
    ($size:expr, $T:ident, $body:expr) => {
        match $size {
            1 => {
                type $T = u8;
                $body
            }
            2 => {
                type $T = u16;
                $body
            }
            4 => {
                type $T = u32;
                $body
            }
            _ => {
                type $T = u64;
                $body
            }
        }
    };
}

impl<'a> Cells<'a> {
    /// # Safety
    ///
    /// For each lane in `mask`, the position must be a multiple of `size`, which is a power of two,
    /// and that many bytes from there must be within the capacity of `bytes`. `spread.step` must
    /// agree with the offsets.
    #[inline(always)]
    pub(super) unsafe fn new(
        bytes: &'a Bytes,
        lowest: usize,
        spread: Spread,
        mask: Mask,
        size: u8,
    ) -> Self {
        Self { bytes, lowest, spread, mask, size: size.into() }
    }

    /// The lanes that take part.
    #[inline(always)]
    pub(crate) fn mask(&self) -> Mask {
        self.mask
    }

    #[inline(always)]
    pub(crate) fn step(&self) -> Option<u32> {
        self.spread.step
    }

    /// Each lane's offset from the start of the extent.
    #[inline(always)]
    pub(crate) fn offsets(&self) -> &Words {
        &self.spread.offsets
    }

    /// Where a lane's access starts in the [`Bytes`].
    #[inline(always)]
    pub(crate) fn position(&self, lane: usize) -> usize {
        self.lowest + self.spread.offsets[lane] as usize
    }

    /// The range from the first position that is touched to the last, including any gaps.
    #[inline(always)]
    pub(crate) fn extent(&self) -> Range<usize> {
        self.lowest..self.lowest + self.spread.width as usize + self.size
    }

    /// Whether every byte of the extent is touched, and only once.
    #[inline(always)]
    pub(crate) fn is_dense(&self) -> bool {
        let has_no_gap = self.extent().len() == self.mask.count_ones() as usize * self.size;
        self.spread.step == Some(self.size as u32) && has_no_gap
    }

    /// Returns a function from a lane's offset to the address of its `element`th `T`. The address
    /// is aligned and in bounds if the lane is active.
    #[inline(always)]
    fn addresses<T>(&self, element: usize) -> impl Fn(u32) -> *mut u8 + use<T> {
        assert!((element + 1) * size_of::<T>() <= self.size);
        let first = self.bytes.at(self.lowest + element * size_of::<T>());
        move |offset| first.wrapping_add(offset as usize)
    }

    /// Calls `visit` for each lane that takes part, with the address of its `element`th `T`.
    #[inline(always)]
    fn each<T>(&self, element: usize, mut visit: impl FnMut(usize, *mut u8)) {
        let at = self.addresses::<T>(element);
        if self.mask != ALL {
            for lane in lanes(self.mask) {
                visit(lane, at(self.spread.offsets[lane]));
            }
        } else if self.spread.step == Some(size_of::<T>() as u32) {
            for lane in 0..LANES {
                visit(lane, at((lane * size_of::<T>()) as u32));
            }
        } else {
            for lane in 0..LANES {
                visit(lane, at(self.spread.offsets[lane]));
            }
        }
    }

    /// Loads the value of the first active lane.
    #[inline(always)]
    pub(crate) fn load_one(&self, element: usize, size: u8) -> u64 {
        self.load_lane(first_lane(self.mask), element, size)
    }

    #[inline(always)]
    pub(crate) fn load_lane(&self, lane: usize, element: usize, size: u8) -> u64 {
        assert!(self.mask >> lane & 1 != 0);
        // SAFETY: the lane takes part.
        by_size!(size, T, unsafe {
            T::load(self.addresses::<T>(element)(self.spread.offsets[lane]))
        })
    }

    /// Loads into the active lanes of `to`. Their high halves change only if `size` is 8.
    #[inline(never)]
    pub(crate) fn load(&self, element: usize, size: u8, to: &mut Row) {
        by_size!(
            size,
            T,
            self.each::<T>(element, |lane, at| {
                // SAFETY: `each` gives checked addresses.
                let bits = unsafe { T::load(at) };
                if size_of::<T>() == 8 { to.set(lane, bits) } else { to.low[lane] = bits as u32 }
            })
        )
    }

    #[inline(never)]
    pub(crate) fn store(&self, element: usize, size: u8, from: &Row) {
        by_size!(
            size,
            T,
            self.each::<T>(element, |lane, at| {
                // SAFETY: `each` gives checked addresses.
                unsafe { T::store(at, from.get(lane)) };
            })
        )
    }

    /// Adds `value` to each lane's word, in memory that no other host thread touches.
    #[inline(never)]
    pub(crate) fn add(&self, value: u32) {
        self.each::<u32>(0, |_, at| {
            // SAFETY: `each` gives checked addresses.
            unsafe { u32::update(at, false, |old| old + u64::from(value)) };
        });
    }

    /// Replaces each lane's value by `new(lane, old)`, and returns the old values. Each update is
    /// atomic for other host threads only if `is_contended`.
    #[inline(always)]
    pub(crate) fn update(&self, is_contended: bool, mut new: impl FnMut(usize, u64) -> u64) -> Row {
        let mut old = Row::default();
        by_size!(self.size, T, {
            let at = self.addresses::<T>(0);
            for lane in lanes(self.mask) {
                // SAFETY: the lane takes part.
                let bits = unsafe {
                    T::update(at(self.spread.offsets[lane]), is_contended, |bits| new(lane, bits))
                };
                old.set(lane, bits);
            }
        });
        old
    }
}
