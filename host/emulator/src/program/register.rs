//! Registers and stack slots, in which a function keeps its values.

use std::ops::Range;

use crate::address::region_address;

/// A register's number within its function. Constants are held in registers too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Register(pub(crate) u32);

impl Register {
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Predicate {
    pub(crate) register: Register,
    pub(crate) negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
}

/// A callback that receives each register of an instruction, reads first, and may rename it.
pub(crate) type Visitor<'a> = &'a mut dyn FnMut(&mut Register, Use);

/// Where a caller or a callee keeps an argument or a result.
#[derive(Clone)]
pub(crate) enum Slot {
    /// A byte range in the function's call area.
    Bytes(Range<u32>),
    Register(Register),
}

impl Slot {
    pub(crate) fn visit_all(slots: &mut [Self], usage: Use, visit: Visitor<'_>) {
        for slot in slots {
            if let Self::Register(register) = slot {
                visit(register, usage);
            }
        }
    }
}

/// The parts of a stack frame, each a region of its own.
#[derive(Clone, Copy)]
pub(crate) enum Area {
    Locals,
    /// The function's parameters and results, and those of the calls that it makes.
    Calls,
}

impl Area {
    /// Returns the local-memory address of this area's region at call depth `depth`.
    pub(crate) fn address(self, depth: usize) -> u64 {
        region_address(2 * depth + self as usize)
    }

    /// Returns the call depth and the area that a region of local memory belongs to.
    pub(crate) fn of_region(region: usize) -> (usize, Self) {
        (region / 2, [Self::Locals, Self::Calls][region % 2])
    }
}
