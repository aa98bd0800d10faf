//! Vectorised code for the commonest accesses, in which each group of eight lanes touches one
//! element or eight consecutive elements.

use std::marker::PhantomData;

use super::bytes::{Bytes, Word};
use super::vectors;
use crate::lanes::{ALL, LANES, Mask, Words, lanes};

const OCTETS: usize = LANES / 8;

/// The offsets of a full warp's lanes from the lowest address, as four groups of eight lanes.
#[derive(Clone, Copy)]
pub(crate) struct Pattern {
    /// The offset of the first lane of each group.
    pub(crate) starts: [u32; OCTETS],
    /// The stride from each lane to the next within a group.
    pub(crate) step: u32,
    /// An upper bound on the lanes' offsets.
    pub(crate) width: u32,
    /// A bit is clear here only if it is clear in every offset, so one test checks all alignments.
    pub(crate) bits: u32,
}

impl Pattern {
    /// The pattern with a constant stride of `step` bytes across the whole warp.
    #[inline(always)]
    pub(crate) fn even(step: u8) -> Self {
        let step = u32::from(step);
        Self { starts: [0, 8 * step, 16 * step, 24 * step], step, width: 31 * step, bits: step }
    }
}

/// A checked access in which each group of eight lanes touches one element, or eight in a row.
pub(crate) struct Octets<'a> {
    starts: [*mut u8; OCTETS],
    is_flat: bool,
    size: u8,
    bytes: PhantomData<&'a Bytes>,
}

impl<'a> Octets<'a> {
    /// # Safety
    ///
    /// `size` must be 1, 2 or 4, and the pattern's step that or 0. Every lane's position must be a
    /// multiple of `size`, and that many bytes from there must be within `bytes`.
    #[inline(always)]
    pub(super) unsafe fn new(bytes: &'a Bytes, lowest: usize, pattern: Pattern, size: u8) -> Self {
        let [a, b, c, d] = pattern.starts;
        let at = |offset: u32| bytes.at(lowest + offset as usize);
        Self {
            starts: [at(a), at(b), at(c), at(d)],
            is_flat: pattern.step == 0,
            size,
            bytes: PhantomData,
        }
    }

    /// Loads the value of lane 0.
    #[inline(always)]
    pub(crate) fn load_one(&self) -> u32 {
        // SAFETY: the constructor's contract.
        unsafe { load_one(self.starts[0], self.size) }
    }

    #[inline(always)]
    pub(crate) fn load(&self, to: &mut Words) {
        // Not `zip`; see `simd`.
        let octets = to.as_chunks_mut::<8>().0.iter_mut().enumerate();
        let octets = octets.map(|(index, to)| (to, self.starts[index]));
        // SAFETY: the constructor's contract.
        unsafe {
            match self.size {
                4 if self.is_flat => {
                    for (to, at) in octets {
                        *to = [load_one(at, 4); 8]
                    }
                }
                4 if vectors::is_available() => {
                    for (to, at) in octets {
                        vectors::load(at, 4, to)
                    }
                }
                size if self.is_flat => {
                    for (to, at) in octets {
                        *to = [load_one(at, size); 8]
                    }
                }
                size if vectors::is_available() => {
                    for (to, at) in octets {
                        vectors::load(at, size, to)
                    }
                }
                size => {
                    for (to, at) in octets {
                        load_singly(at, size, to)
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn store(&self, from: &Words, mask: Mask) {
        if mask != ALL || self.size != 4 || self.is_flat || !vectors::is_available() {
            return self.store_singly(from, mask);
        }
        for (index, from) in from.as_chunks::<8>().0.iter().enumerate() {
            // SAFETY: the constructor's contract.
            unsafe { vectors::store(self.starts[index], from) };
        }
    }

    #[inline(always)]
    fn store_singly(&self, from: &Words, mask: Mask) {
        let step = if self.is_flat { 0 } else { usize::from(self.size) };
        for lane in lanes(mask) {
            let (at, bits) =
                (self.starts[lane / 8].wrapping_add(lane % 8 * step), from[lane].into());
            // SAFETY: the constructor's contract.
            unsafe {
                match self.size {
                    4 => u32::store(at, bits),
                    2 => u16::store(at, bits),
                    _ => u8::store(at, bits),
                }
            }
        }
    }
}

/// `at` must be aligned and in bounds for `size` bytes.
#[inline(always)]
unsafe fn load_one(at: *mut u8, size: u8) -> u32 {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            4 => u32::load(at) as u32,
            2 => u16::load(at) as u32,
            _ => u8::load(at) as u32,
        }
    }
}

/// Loads eight consecutive elements without vector instructions. All must be aligned and in bounds.
#[inline(never)]
unsafe fn load_singly(at: *mut u8, size: u8, to: &mut [u32; 8]) {
    for (index, to) in to.iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        *to = unsafe { load_one(at.add(index * usize::from(size)), size) };
    }
}
