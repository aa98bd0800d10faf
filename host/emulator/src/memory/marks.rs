//! A bitmap with one bit for each byte of some memory, set if the byte has been written.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::bytes::Bytes;

pub(crate) struct Marks {
    bits: Bytes,
    /// The valid positions of the tracked memory.
    extent: Range<usize>,
    /// A fast path: if set, every byte has been written.
    is_complete: AtomicBool,
}

impl Marks {
    /// Creates marks for `bytes`, all unwritten. Returns `None` if the host is out of memory.
    pub(crate) fn try_new(bytes: &Bytes) -> Option<Self> {
        Bytes::try_new(Self::size_for(bytes), 0).map(|bits| Self::with_bits(bits, bytes))
    }

    /// Aborts if the host is out of memory, so use it only for sizes that a device limit bounds.
    pub(crate) fn new(bytes: &Bytes) -> Self {
        Self::with_bits(Bytes::new(Self::size_for(bytes) as u32, 0), bytes)
    }

    fn with_bits(bits: Bytes, bytes: &Bytes) -> Self {
        let extent = bytes.first_position()..bytes.first_position() + bytes.len();
        Self { bits, extent, is_complete: AtomicBool::new(false) }
    }

    fn size_for(bytes: &Bytes) -> usize {
        bytes.capacity().div_ceil(64) * 8
    }

    pub(crate) fn clear(&mut self) {
        self.bits.as_mut_slice().fill(0);
        *self.is_complete.get_mut() = false;
    }

    /// A conservative test: it may return `false` although every byte has been written.
    #[inline]
    pub(crate) fn is_complete(&self) -> bool {
        self.is_complete.load(Relaxed)
    }

    #[inline]
    pub(crate) fn any(&self, range: Range<usize>) -> bool {
        self.words(range).any(|(word, bits)| word.load(Relaxed) & bits != 0)
    }

    #[inline]
    pub(crate) fn all(&self, range: Range<usize>) -> bool {
        self.words(range).all(|(word, bits)| word.load(Relaxed) & bits == bits)
    }

    #[inline]
    pub(crate) fn set(&self, range: Range<usize>, is_written: bool) {
        if !is_written || range == self.extent {
            self.is_complete.store(is_written, Relaxed);
        }
        for (word, bits) in self.words(range) {
            match (is_written, word.load(Relaxed) & bits) {
                (true, set) if set != bits => _ = word.fetch_or(bits, Relaxed),
                (false, 1..) => _ = word.fetch_and(!bits, Relaxed),
                _ => {}
            }
        }
    }

    /// Copies the marks of `range` in `from` to position `to`. If `from` is `None`, the whole
    /// source counts as written.
    pub(crate) fn copy(&self, to: usize, from: Option<&Self>, range: Range<usize>) {
        let Some(from) = from.filter(|from| !from.all(range.clone())) else {
            return self.set(to..to + range.len(), true);
        };
        for (to, position) in (to..).zip(range) {
            self.set(to..to + 1, from.any(position..position + 1));
        }
    }

    /// Yields each word of the bitmap that overlaps `range`, with the mask of the overlap.
    #[inline]
    fn words(&self, range: Range<usize>) -> impl Iterator<Item = (&AtomicU64, u64)> {
        // SAFETY: the bytes are aligned and initialised, and while shared, only accessed through
        // this slice.
        let words: &[AtomicU64] =
            unsafe { std::slice::from_raw_parts(self.bits.as_ptr().cast(), self.bits.len() / 8) };
        let below = |position: usize, index: usize| {
            !u64::MAX.unbounded_shl(position.saturating_sub(64 * index).min(64) as u32)
        };
        (range.start / 64..range.end.div_ceil(64))
            .map(move |index| (&words[index], below(range.end, index) & !below(range.start, index)))
    }
}
