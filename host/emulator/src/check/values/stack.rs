//! Which bytes of a warp's stacks have been written, and which hold an undefined value.

use std::ops::Range;

use super::taint::{Taint, Taints};
use crate::lanes::Mask;

/// The initialisation state of a warp's stacks. Both fields are indexed by byte offset in a stack.
#[derive(Default)]
pub(super) struct StackMarks {
    /// The lanes that have written a defined value there.
    written: Vec<Mask>,
    /// The stored taints. Arguments and results pass through the stack, and must keep their taint.
    undefined: Taints,
}

impl StackMarks {
    /// The lanes that have written any of `range`.
    #[inline]
    pub(super) fn any(&self, range: Range<usize>) -> Mask {
        let within = |offset: usize| offset.min(self.written.len());
        self.written[within(range.start)..within(range.end)]
            .iter()
            .fold(0, |any, lanes| any | lanes)
    }

    /// For `lanes`, marks `range` as written in those that are in `written`, and as unwritten in
    /// the rest. Also clears their stored taint.
    #[inline]
    pub(super) fn set(&mut self, range: Range<usize>, lanes: Mask, written: Mask) {
        if written != 0 {
            self.written.resize(self.written.len().max(range.end), 0);
        }
        for own in self.written.iter_mut().take(range.end).skip(range.start) {
            *own = *own & !lanes | written & lanes;
        }
        self.undefined.define_at(range, lanes);
    }

    /// Records that `lanes` store a value, which is undefined in the lanes of `taint`.
    pub(super) fn store(&mut self, range: Range<usize>, lanes: Mask, taint: &Taint) {
        self.set(range.clone(), lanes, !taint.lanes);
        for offset in range {
            self.undefined.set_at(offset, taint, lanes);
        }
    }

    /// The undefined value that `lanes` have stored in `range`.
    pub(super) fn stored(&self, range: Range<usize>, lanes: Mask) -> Taint {
        range.fold(Taint::default(), |all, offset| all.or(self.undefined.at(offset, lanes)))
    }

    pub(super) fn copy(&mut self, from: Range<usize>, to: usize, lanes: Mask) {
        for (from, to) in from.zip(to..) {
            self.set(to..to + 1, lanes, self.any(from..from + 1));
            self.undefined.set_at(to, &self.undefined.at(from, lanes), lanes);
        }
    }

    pub(super) fn forget_undefined(&mut self) {
        self.undefined.clear();
    }
}
