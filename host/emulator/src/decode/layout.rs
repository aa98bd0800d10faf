//! Places variables one after another, each at an odd multiple of its alignment.

use std::ops::Range;

use zigkernel_ptx::Variable;

use super::error::LoadError;
use crate::address::skew_for;

#[derive(Clone)]
pub(super) struct Layout {
    /// From the start of the first variable to the highest end that any variable has had.
    pub(super) extent: Range<u32>,
    /// The bytes that the variables take on a GPU, which pads only as much as alignment requires.
    pub(super) size: u32,
    /// Where the next variable may start.
    end: u32,
    limit: u32,
}

impl Layout {
    pub(super) fn new(limit: u32) -> Self {
        Self { extent: 0..0, size: 0, end: 0, limit }
    }

    pub(super) fn add(&mut self, variable: &Variable<'_>) -> Result<Range<u32>, LoadError> {
        self.try_add(variable).ok_or_else(|| {
            let message = format!("`{}` does not fit in {} bytes", variable.name, self.limit);
            LoadError::invalid(variable.line, message)
        })
    }

    fn try_add(&mut self, variable: &Variable<'_>) -> Option<Range<u32>> {
        let (len, align) = (u32::try_from(variable.size()?).ok()?, skew_for(variable.alignment()));
        let size = self.size.checked_next_multiple_of(align)?.checked_add(len)?;
        self.size = Some(size).filter(|&size| size <= self.limit)?;

        let start = self.end.checked_add(align)?.checked_next_multiple_of(2 * align)? - align;
        self.end = start.checked_add(len)?;
        let first = if self.extent.is_empty() { start } else { self.extent.start.min(start) };
        self.extent = first..self.extent.end.max(self.end);
        Some(start..self.end)
    }

    /// Frees the space of the variables added since the snapshot `earlier`.
    pub(super) fn rewind(&mut self, earlier: &Self) {
        (self.size, self.end) = (earlier.size, earlier.end);
    }
}
