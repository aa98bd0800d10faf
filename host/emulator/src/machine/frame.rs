//! One call on a thread's stack.

use std::ops::Range;

use crate::memory::region_address;
use crate::program::Function;

/// The widest access, and so the alignment of every area.
const ALIGN: usize = 32;

/// Lanes own their columns of the register file and their stacks, so paths in different functions
/// can use the same offsets. Frames order by place in the program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Frame {
    pub(crate) function: usize,
    /// The block to run next; in a caller, the block that ends with the call.
    pub(crate) block: usize,
    pub(super) first_register: usize,
    stack_start: usize,
}

/// The parts of a frame, each a region of its own.
#[derive(Clone, Copy)]
pub(crate) enum Area {
    Locals,
    /// The function's parameters and results, and those of the calls that it makes.
    Calls,
}

impl Area {
    #[inline(always)]
    pub(crate) fn address(self, depth: usize) -> u64 {
        region_address(2 * depth + self as usize)
    }
}

impl Frame {
    pub(super) fn outermost(function: usize) -> Self {
        Self { function, block: 0, first_register: 0, stack_start: 0 }
    }

    /// The frame of `callee` on top of this one, which is running `function`.
    pub(super) fn above(&self, function: &Function, callee: usize) -> Self {
        Self {
            function: callee,
            block: 0,
            first_register: self.first_register + function.registers,
            stack_start: self.stack_end(function),
        }
    }

    /// The call depth and the area that a region of local memory stands for.
    pub(crate) fn area_at(region: usize) -> (usize, Area) {
        (region / 2, [Area::Locals, Area::Calls][region % 2])
    }

    /// Where an area lies in the stack.
    pub(crate) fn range(&self, function: &Function, area: Area) -> Range<usize> {
        let locals = self.stack_start..self.stack_start + function.locals_size as usize;
        let calls = locals.end.next_multiple_of(ALIGN);
        match area {
            Area::Locals => locals,
            Area::Calls => calls..calls + function.call_area_size as usize,
        }
    }

    pub(super) fn stack_end(&self, function: &Function) -> usize {
        self.range(function, Area::Calls).end.next_multiple_of(ALIGN)
    }
}
