//! Places variables one after another.

use std::ops::Range;

use zigkernel_ptx::Variable;

use super::LoadError;

pub(super) struct Layout {
    /// Where the next variable may start. It goes back when a scope ends.
    pub(super) end: u32,
    /// The furthest that `end` has been.
    pub(super) size: u32,
    limit: u32,
}

impl Layout {
    pub(super) fn new(limit: u32) -> Self {
        Self { end: 0, size: 0, limit }
    }

    pub(super) fn add(&mut self, variable: &Variable<'_>) -> Result<Range<u32>, LoadError> {
        let start = u64::from(self.end).next_multiple_of(variable.alignment().into());
        let end = variable.size().and_then(|size| size.checked_add(start));
        let end = end.filter(|&end| end <= self.limit.into()).ok_or_else(|| {
            let message = format!("`{}` does not fit in {} bytes", variable.name, self.limit);
            LoadError::invalid(variable.line, message)
        })?;
        self.end = end as u32;
        self.size = self.size.max(self.end);
        Ok(start as u32..self.end)
    }
}
