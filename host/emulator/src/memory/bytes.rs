//! Host memory that many threads may read and write at once.

use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// CUDA aligns every allocation to this.
const ALIGN: usize = 256;

const WIDEST_ACCESS: usize = 32;

/// A zeroed block of bytes. It is padded, so that an aligned access which overlaps any of the bytes
/// stays within the host allocation.
pub(crate) struct Bytes {
    start: NonNull<u8>,
    /// The offset of the start from a multiple of [`ALIGN`], in both host and device addresses.
    skew: u32,
    len: usize,
    block: NonNull<u8>,
    layout: Layout,
}

// SAFETY: the block is owned, and shared access to it is atomic or in an `unsafe fn`.
unsafe impl Send for Bytes {}
// SAFETY: as above.
unsafe impl Sync for Bytes {}

impl Bytes {
    /// Returns `None` if the host is out of memory.
    pub(crate) fn try_new(len: usize, skew: u32) -> Option<Self> {
        // Align manually: the system zeroes pages lazily only at the default alignment.
        let layout = Layout::from_size_align(len.checked_add(3 * ALIGN)?, 1).ok()?;
        // SAFETY: the size is not zero.
        let block = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        let padding = block.addr().get().wrapping_neg() % ALIGN + skew as usize % ALIGN;
        // SAFETY: the padding is less than twice `ALIGN`, which the block has to spare.
        let start = unsafe { block.add(padding) };
        Some(Self { start, skew, len, block, layout })
    }

    /// Aborts if the host is out of memory, so use it only for sizes that a device limit bounds.
    pub(crate) fn new(len: u32, skew: u32) -> Self {
        Self::try_new(len as usize, skew).unwrap_or_else(out_of_memory)
    }

    #[inline(always)]
    pub(crate) fn skew(&self) -> u64 {
        self.skew.into()
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised, and `&mut self` excludes every other access.
        unsafe { std::slice::from_raw_parts_mut(self.as_ptr(), self.len) }
    }

    /// The position of the first byte. Positions count from the multiple of [`ALIGN`] at or before
    /// the start, so a position has the same alignment as its address.
    #[inline(always)]
    pub(crate) fn first_position(&self) -> usize {
        self.skew as usize % ALIGN
    }

    /// Every position below this is within the allocation.
    pub(crate) fn capacity(&self) -> usize {
        (self.first_position() + self.len).next_multiple_of(WIDEST_ACCESS)
    }

    #[inline(always)]
    pub(super) fn at(&self, position: usize) -> *mut u8 {
        self.as_ptr().wrapping_sub(self.first_position()).wrapping_add(position)
    }
}

/// Accesses to byte ranges, by position. Each method panics if the range exceeds the capacity.
impl Bytes {
    pub(crate) fn read(&self, position: usize, to: &mut [u8]) {
        let (words, bytes) = self.words_and_bytes(position, to.len());
        let (to_words, to_bytes) = to.split_at_mut(8 * words.len());
        for (to, word) in to_words.as_chunks_mut().0.iter_mut().zip(words) {
            *to = word.load(Relaxed).to_ne_bytes();
        }
        for (to, byte) in to_bytes.iter_mut().zip(bytes) {
            *to = byte.load(Relaxed);
        }
    }

    pub(crate) fn write(&self, position: usize, from: &[u8]) {
        let (words, bytes) = self.words_and_bytes(position, from.len());
        for (from, word) in from.as_chunks().0.iter().zip(words) {
            word.store(u64::from_ne_bytes(*from), Relaxed);
        }
        for (from, byte) in from[8 * words.len()..].iter().zip(bytes) {
            byte.store(*from, Relaxed);
        }
    }

    /// Atomically replaces an aligned value of 2, 4 or 8 bytes.
    pub(crate) fn update(&self, position: usize, size: usize, new: impl FnMut(u64) -> u64) {
        assert!(matches!(size, 2 | 4 | 8) && position.is_multiple_of(size));
        assert!(position < self.capacity());
        let at = self.at(position);
        // SAFETY: it is aligned, and so lies wholly within the capacity.
        unsafe {
            match size {
                2 => u16::update(at, true, new),
                4 => u32::update(at, true, new),
                _ => u64::update(at, true, new),
            }
        };
    }

    fn words_and_bytes(&self, position: usize, len: usize) -> (&[AtomicU64], &[AtomicU8]) {
        assert!(position <= self.capacity() && len <= self.capacity() - position);
        let words = if position.is_multiple_of(8) { len / 8 } else { 0 };
        let rest = self.at(position + 8 * words);
        // SAFETY: both are within the capacity and aligned, and while shared, the bytes are only
        // accessed atomically.
        unsafe {
            (
                std::slice::from_raw_parts(self.at(position / 8 * 8).cast(), words),
                std::slice::from_raw_parts(rest.cast(), len - 8 * words),
            )
        }
    }
}

fn out_of_memory() -> Bytes {
    alloc::handle_alloc_error(Layout::new::<u8>())
}

impl Drop for Bytes {
    fn drop(&mut self) {
        // SAFETY: `try_new` allocated the block with this layout.
        unsafe { alloc::dealloc(self.block.as_ptr(), self.layout) }
    }
}

/// An integer in memory. Access is atomic, so that a kernel's data race is not a host data race.
///
/// Every method needs `at` to be aligned for `Self`, and to point into a live [`Bytes`].
pub(super) trait Word {
    unsafe fn load(at: *mut u8) -> u64;
    unsafe fn store(at: *mut u8, bits: u64);
    /// Returns the old value. The update is atomic for other host threads only if `is_contended`.
    unsafe fn update(at: *mut u8, is_contended: bool, new: impl FnMut(u64) -> u64) -> u64;
}

macro_rules! word {
    ($($ty:ty: $atomic:ident),*) => {$(
        impl Word for $ty {
            #[inline(always)]
            unsafe fn load(at: *mut u8) -> u64 {
                // SAFETY: the caller's promise.
                unsafe { $atomic::from_ptr(at.cast()) }.load(Relaxed).into()
            }

            #[inline(always)]
            unsafe fn store(at: *mut u8, bits: u64) {
                // SAFETY: the caller's promise.
                unsafe { $atomic::from_ptr(at.cast()) }.store(bits as Self, Relaxed);
            }

            #[inline(always)]
            unsafe fn update(at: *mut u8, is_contended: bool, mut new: impl FnMut(u64) -> u64) -> u64 {
                // SAFETY: the caller's promise.
                let cell = unsafe { $atomic::from_ptr(at.cast()) };
                if is_contended {
                    return cell.update(SeqCst, SeqCst, |old| new(old.into()) as Self).into();
                }
                let old = cell.load(Relaxed).into();
                cell.store(new(old) as Self, Relaxed);
                old
            }
        }
    )*};
}

word!(u8: AtomicU8, u16: AtomicU16, u32: AtomicU32, u64: AtomicU64);
