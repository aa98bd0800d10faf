//! Which lane and register holds which element of a matrix.

use zigkernel_ptx::Type;

use super::element::Element;
use crate::lanes::LANES;

/// The dimensions of a matrix multiplication, such as `m16n8k16`.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) m: usize,
    pub(crate) n: usize,
    pub(crate) k: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    A,
    B,
    /// C or D.
    Accumulator,
}

pub(crate) struct Fragment {
    pub(crate) element: Element,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) registers: usize,
    /// `positions[i][lane]` is the row-major index in the matrix of that lane's `i`th element.
    pub(crate) positions: Vec<[u16; LANES]>,
}

impl Fragment {
    /// The maximum number of elements in a matrix.
    pub(crate) const LARGEST: usize = 512;

    /// Returns the `mma` layout, which the ISA specifies. A matrix is divided into tiles of 8 rows
    /// by 4 registers, and lane `n` holds register `n % 4` of row `n / 4` of each tile. B is held
    /// transposed.
    pub(crate) fn new(role: Role, shape: Shape, element: Element) -> Option<Self> {
        let (rows, columns) = match role {
            Role::A => (shape.m, shape.k),
            Role::B => (shape.k, shape.n),
            Role::Accumulator => (shape.m, shape.n),
        };
        let (outer, inner) = if role == Role::B { (columns, rows) } else { (rows, columns) };
        let run = if role == Role::Accumulator { 2 } else { element.per_register() };
        if outer % 8 != 0 || inner % (4 * run) != 0 || rows * columns > Self::LARGEST {
            return None;
        }

        let position = |index: usize, lane: usize| {
            let (tile, within) = (index / run, index % run);
            let across = tile % (outer / 8) * 8 + lane / 4;
            let along = (tile / (outer / 8) * 4 + lane % 4) * run + within;
            let (row, column) = if role == Role::B { (along, across) } else { (across, along) };
            (row * columns + column) as u16
        };
        let count = rows * columns / LANES;
        let positions =
            (0..count).map(|index| std::array::from_fn(|lane| position(index, lane))).collect();
        Some(Self { element, rows, columns, registers: count / element.per_register(), positions })
    }

    /// Returns the `mma` layout for `wmma`, whose own layout is unspecified, so that no code may
    /// depend on it.
    pub(crate) fn for_wmma(role: Role, shape: Shape, element: Element) -> Option<Self> {
        let mut fragment = Self::new(role, shape, element)?;
        // `f16` fragments of A and B always have eight registers, filled by repeating elements.
        if role != Role::Accumulator && element == Element::Plain(Type::F16) {
            fragment.positions = fragment.positions.iter().cycle().take(16).copied().collect();
            fragment.registers = 8;
        }
        Some(fragment)
    }

    /// Returns `positions` without the repeated elements that pad a `wmma` fragment.
    pub(crate) fn distinct_positions(&self) -> &[[u16; LANES]] {
        &self.positions[..self.rows * self.columns / LANES]
    }

    pub(crate) fn row_and_column(&self, position: u16) -> (usize, usize) {
        (usize::from(position) / self.columns, usize::from(position) % self.columns)
    }
}
