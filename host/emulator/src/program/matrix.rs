//! Tensor-core instructions, in which a warp holds matrices spread over its lanes.

use super::access::{Access, Address};
use super::element::Element;
use super::fragment::Fragment;
use super::register::{Register, Use, Visitor};

/// A matrix in registers.
pub(crate) struct Operand {
    pub(crate) fragment: Fragment,
    pub(crate) registers: Vec<Register>,
}

/// `D = A × B + C`
pub(crate) struct Product {
    pub(crate) a: Operand,
    pub(crate) b: Operand,
    pub(crate) c: Operand,
    pub(crate) d: Operand,
    pub(crate) adder: Adder,
    /// Whether integer results saturate instead of wrapping.
    pub(crate) saturates: bool,
}

/// How a tensor core adds its products.
#[derive(Clone, Copy)]
pub(crate) enum Adder {
    /// One product at a time, as `fma` would. For integers this is exact.
    InTurn,
    InGroups(Groups),
    /// sm_90 and sm_100 have no `mma` for 8-bit floats. ptxas converts the factors to `f16`, sums
    /// the first two products of every four, then sums the rest, and only then adds C.
    AsHalves(Groups),
}

/// Describes a tensor core that adds `len` products to the running sum in one step.
#[derive(Clone, Copy)]
pub(crate) struct Groups {
    pub(crate) len: usize,
    /// The number of bits that each term keeps below the largest exponent in its group.
    pub(crate) fraction_bits: u32,
    pub(crate) result: Element,
}

/// Moves a matrix between memory and registers through a tile: a staging buffer in which the
/// matrix's lines (rows or columns) are contiguous.
pub(crate) struct MatrixTransfer {
    pub(crate) address: Address,
    /// The access with which one lane moves one piece of a line.
    pub(crate) access: Access,
    pub(crate) rows: Rows,
    pub(crate) matrix: Operand,
    /// The byte offset in the tile of each element of the fragment.
    pub(crate) places: Vec<[u16; 32]>,
}

/// How a matrix's lines are addressed in memory.
pub(crate) enum Rows {
    /// `ldmatrix` and `stmatrix`: each of the first `count` lanes supplies a 16-byte row's address.
    ByLane {
        count: usize,
        /// On sm_75, even the lanes that supply no row need a valid address.
        checks_all_lanes: bool,
    },
    /// `wmma`: the lines are `stride` elements apart.
    Strided { count: usize, line_bytes: usize, stride: Register, alignment: u64 },
}

impl Operand {
    fn visit(&mut self, usage: Use, visit: Visitor<'_>) {
        for register in &mut self.registers {
            visit(register, usage);
        }
    }
}

impl Product {
    pub(super) fn visit(&mut self, visit: Visitor<'_>) {
        for operand in [&mut self.a, &mut self.b, &mut self.c] {
            operand.visit(Use::Read, visit);
        }
        self.d.visit(Use::Write, visit);
    }
}

impl MatrixTransfer {
    pub(super) fn visit(&mut self, usage: Use, visit: Visitor<'_>) {
        visit(&mut self.address.base, Use::Read);
        if let Rows::Strided { stride, .. } = &mut self.rows {
            visit(stride, Use::Read);
        }
        self.matrix.visit(usage, visit);
    }
}
