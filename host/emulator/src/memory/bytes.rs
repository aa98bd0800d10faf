//! Host memory that many threads may read and write at once.

use std::alloc::{self, Layout};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use crate::lanes::Value;
use crate::settings;

/// CUDA aligns every allocation to this.
const ALIGN: usize = 256;

/// A zeroed block of bytes, aligned to [`ALIGN`].
pub(crate) struct Bytes {
    start: NonNull<u8>,
    len: usize,
    block: NonNull<u8>,
    layout: Layout,
    /// Under the `init` check: a byte for each of ours, 1 once it has been written.
    written: Option<Box<Bytes>>,
}

// SAFETY: the block is owned, and shared access to it is atomic or in an `unsafe fn`.
unsafe impl Send for Bytes {}
// SAFETY: as above.
unsafe impl Sync for Bytes {}

impl Bytes {
    /// `None` if the host has no room.
    pub(crate) fn try_new(len: usize) -> Option<Self> {
        // Aligned by hand: only at the default alignment does the system zero pages lazily.
        let layout = Layout::from_size_align(len.checked_add(ALIGN)?, 1).ok()?;
        // SAFETY: the size is not zero.
        let block = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        // SAFETY: the padding is less than `ALIGN`, which the block has to spare.
        let start = unsafe { block.add(block.addr().get().wrapping_neg() % ALIGN) };
        Some(Self { start, len, block, layout, written: None })
    }

    /// Has the block remember which bytes have been written, if the `init` check is on.
    pub(crate) fn tracked(mut self) -> Option<Self> {
        if settings::get().checks_init {
            self.written = Some(Box::new(Self::try_new(self.len)?));
        }
        Some(self)
    }

    /// For sizes that a device limit has bounded.
    pub(crate) fn new(len: u32) -> Self {
        Self::try_new(len as usize).unwrap_or_else(out_of_memory)
    }

    pub(crate) fn new_tracked(len: u32) -> Self {
        Self::new(len).tracked().unwrap_or_else(out_of_memory)
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(crate) fn as_mut_slice(&mut self) -> &mut [u8] {
        // SAFETY: the bytes are initialised, and `&mut self` excludes every other access.
        unsafe { std::slice::from_raw_parts_mut(self.as_ptr(), self.len) }
    }

    /// Lengthens the block to at least `len`, keeping its contents.
    pub(crate) fn grow(&mut self, len: u32) {
        if len as usize > self.len {
            let mut grown = Self::new_tracked(len.next_power_of_two());
            grown.copy_marks(0, self, 0..self.len);
            grown.as_mut_slice()[..self.len].copy_from_slice(self.as_mut_slice());
            *self = grown;
        }
    }
}

/// Which bytes have been written. A block that is not tracked counts as written throughout.
impl Bytes {
    /// The offsets of `len` bytes at a pointer into this block.
    pub(crate) fn range_at(&self, host: *mut u8, len: usize) -> Range<usize> {
        let start = host.addr() - self.as_ptr().addr();
        start..start + len
    }

    pub(crate) fn is_any_written(&self, range: Range<usize>) -> bool {
        self.marks().is_none_or(|marks| marks[range].iter().any(|mark| mark.load(Relaxed) != 0))
    }

    pub(crate) fn mark_written(&self, range: Range<usize>, is_written: bool) {
        self.marks()
            .into_iter()
            .flat_map(|marks| &marks[range.clone()])
            .for_each(|mark| mark.store(is_written.into(), Relaxed));
    }

    /// After a copy of `range` of `from` to our offset `to`.
    pub(crate) fn copy_marks(&self, to: usize, from: &Self, range: Range<usize>) {
        for (mark, offset) in self.marks().into_iter().flat_map(|marks| &marks[to..]).zip(range) {
            mark.store(from.is_any_written(offset..offset + 1).into(), Relaxed);
        }
    }

    fn marks(&self) -> Option<&[AtomicU8]> {
        // SAFETY: the bytes are initialised, and only ever accessed through this slice.
        self.written
            .as_ref()
            .map(|marks| unsafe { std::slice::from_raw_parts(marks.as_ptr().cast(), marks.len) })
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

/// An integer in memory. Access is atomic, so that a kernel's data race is not one in the host.
///
/// Every method needs `at` to be aligned for `Self`, and to point into a live [`Bytes`].
pub(crate) trait Word: Value {
    unsafe fn load(at: *mut u8) -> Self;
    unsafe fn store(self, at: *mut u8);
    /// Returns the old value.
    unsafe fn update(at: *mut u8, new: impl Fn(Self) -> Self) -> Self;
}

macro_rules! word {
    ($($atomic:ident: $($ty:ty),*;)*) => {$($(
        impl Word for $ty {
            #[inline(always)]
            unsafe fn load(at: *mut u8) -> Self {
                // SAFETY: the caller's promise.
                unsafe { $atomic::from_ptr(at.cast()) }.load(Relaxed) as Self
            }

            #[inline(always)]
            unsafe fn store(self, at: *mut u8) {
                // SAFETY: the caller's promise.
                unsafe { $atomic::from_ptr(at.cast()) }.store(self as _, Relaxed);
            }

            #[inline(always)]
            unsafe fn update(at: *mut u8, new: impl Fn(Self) -> Self) -> Self {
                // SAFETY: the caller's promise.
                let cell = unsafe { $atomic::from_ptr(at.cast()) };
                cell.update(SeqCst, SeqCst, |old| new(old as Self) as _) as Self
            }
        }
    )*)*};
}

word! {
    AtomicU8: u8, i8;
    AtomicU16: u16, i16;
    AtomicU32: u32, i32;
    AtomicU64: u64, i64;
}
