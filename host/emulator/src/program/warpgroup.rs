//! `wgmma`, in which four warps compute a matrix product of 64 rows, 16 rows per warp.

use super::element::Element;
use super::matrix::Adder;
use super::register::{Register, Use, Visitor};

/// The warps in a warpgroup.
pub(crate) const WARPGROUP: usize = 4;

/// `D = A × B + D`
pub(crate) struct GroupProduct {
    pub(crate) columns: usize,
    pub(crate) a: Factor,
    pub(crate) b: Factor,
    pub(crate) result: Element,
    pub(crate) accumulators: Vec<Register>,
    /// A predicate. If it is false, `D = A × B`.
    pub(crate) accumulates: Register,
    pub(crate) adder: Adder,
    /// Whether integer results saturate instead of wrapping.
    pub(crate) saturates: bool,
}

pub(crate) struct Factor {
    pub(crate) element: Element,
    pub(crate) is_negated: bool,
    pub(crate) home: Home,
}

/// Where a `wgmma` factor is stored.
pub(crate) enum Home {
    Registers(Vec<Register>),
    Shared { descriptor: Register, is_transposed: bool },
}

impl GroupProduct {
    /// The number of rows that one warp computes.
    pub(crate) const ROWS: usize = 16;

    /// Returns the K dimension. A row of A always has 32 bytes.
    pub(crate) fn depth(&self) -> usize {
        256 / self.a.element.bits()
    }

    /// The row and the column of a lane's `index`th element of D.
    pub(crate) fn place_in_result(lane: usize, index: usize) -> (usize, usize) {
        (lane / 4 + index / 2 % 2 * 8, index / 4 * 8 + lane % 4 * 2 + index % 2)
    }

    /// Returns the row of A, and the word in it (0 to 7), that a lane's `index`th register holds.
    pub(crate) fn place_in_a(lane: usize, index: usize) -> (usize, usize) {
        (lane / 4 + index % 2 * 8, index / 2 * 4 + lane % 4)
    }

    pub(super) fn visit(&mut self, visit: Visitor<'_>) {
        for register in self.a.registers_mut().iter_mut().chain(self.b.registers_mut()) {
            visit(register, Use::Read);
        }
        visit(&mut self.accumulates, Use::Read);
        for register in &mut self.accumulators {
            visit(&mut register.clone(), Use::Read);
            visit(register, Use::Write);
        }
    }
}

impl Factor {
    /// Returns the registers that hold the factor, or the one that holds its descriptor.
    pub(crate) fn registers(&self) -> &[Register] {
        match &self.home {
            Home::Registers(registers) => registers,
            Home::Shared { descriptor, .. } => std::slice::from_ref(descriptor),
        }
    }

    fn registers_mut(&mut self) -> &mut [Register] {
        match &mut self.home {
            Home::Registers(registers) => registers,
            Home::Shared { descriptor, .. } => std::slice::from_mut(descriptor),
        }
    }
}
