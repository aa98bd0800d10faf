//! One call on a thread's stack.

use std::ops::Range;

use crate::program::{Area, Function};

/// The size of the widest access, and therefore the alignment of every area.
const ALIGN: usize = 32;

/// A call frame. Each lane has its own stack and its own column of the register file, so paths in
/// different functions can use the same offsets.
#[derive(Clone, Copy)]
pub(super) struct Frame<'l> {
    pub(super) function: &'l Function,
    /// The caller's basic block, which ends with the call.
    pub(super) call: usize,
    pub(super) first_register: usize,
    stack_start: usize,
    /// The bytes of stack that this function and its callers would use on a GPU.
    pub(super) stack_used: u32,
}

impl<'l> Frame<'l> {
    #[inline(always)]
    pub(super) fn outermost(kernel: &'l Function) -> Self {
        Self {
            function: kernel,
            call: 0,
            first_register: 0,
            stack_start: 0,
            stack_used: kernel.stack_size,
        }
    }

    /// Returns the frame for a call from this frame to `callee`.
    pub(super) fn above(&self, call: usize, callee: &'l Function) -> Self {
        Self {
            function: callee,
            call,
            first_register: self.first_register + self.function.registers,
            stack_start: self.stack_end(),
            stack_used: self.stack_used.saturating_add(callee.stack_size),
        }
    }

    /// Converts offsets in an area's region to positions in a lane's stack.
    pub(super) fn in_stack(&self, area: Area, offsets: &Range<u32>) -> Range<usize> {
        let origin = match area {
            Area::Locals => self.stack_start,
            Area::Calls => {
                self.stack_start + (self.function.locals.end as usize).next_multiple_of(ALIGN)
            }
        };
        origin + offsets.start as usize..origin + offsets.end as usize
    }

    /// Returns the position of a whole area in a lane's stack.
    pub(super) fn range(&self, area: Area) -> Range<usize> {
        self.in_stack(area, self.function.area(area))
    }

    pub(super) fn stack_end(&self) -> usize {
        self.range(Area::Calls).end.next_multiple_of(ALIGN)
    }
}
