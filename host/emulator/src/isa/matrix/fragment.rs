//! Which lane and register holds which element of a matrix.

use zigkernel_ptx::Type;

use super::Shape;
use super::element::Element;
use crate::lanes::{LANES, Row};
use crate::program::{DecodeError, Decoded};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    A,
    B,
    /// C or D.
    Accumulator,
}

#[derive(Clone)]
pub(super) struct Fragment {
    pub(super) element: Element,
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) registers: usize,
    /// For each element of a lane in turn, the row and column in each lane.
    pub(super) positions: Vec<[(usize, usize); LANES]>,
}

impl Fragment {
    /// The layout of `mma`, which the ISA fixes: a matrix is tiles of 8 rows and 4 registers, and
    /// lane `n` has register `n % 4` of row `n / 4` in each. B is held transposed.
    ///
    /// The layout of `wmma` is not specified, and code may not depend on it. It gets the same.
    pub(super) fn new(role: Role, shape: Shape, element: Element) -> Decoded<Self> {
        let (rows, columns) = match role {
            Role::A => (shape.m, shape.k),
            Role::B => (shape.k, shape.n),
            Role::Accumulator => (shape.m, shape.n),
        };
        let (outer, inner) = if role == Role::B { (columns, rows) } else { (rows, columns) };
        let run = if role == Role::Accumulator { 2 } else { element.per_register() };
        if outer % 8 != 0 || inner % (4 * run) != 0 {
            return Err(DecodeError::Unsupported);
        }

        let position = |index: usize, lane: usize| {
            let (tile, within) = (index / run, index % run);
            let place = (
                tile % (outer / 8) * 8 + lane / 4,
                (tile / (outer / 8) * 4 + lane % 4) * run + within,
            );
            if role == Role::B { (place.1, place.0) } else { place }
        };
        let count = rows * columns / LANES;
        let positions =
            (0..count).map(|index| std::array::from_fn(|lane| position(index, lane))).collect();
        Ok(Self { element, rows, columns, registers: count / element.per_register(), positions })
    }

    pub(super) fn for_wmma(role: Role, shape: Shape, element: Element) -> Decoded<Self> {
        let mut fragment = Self::new(role, shape, element)?;
        // These always have eight registers, with elements repeated to fill them.
        if role != Role::Accumulator && element == Element::Plain(Type::F16) {
            fragment.positions = fragment.positions.iter().cycle().take(16).copied().collect();
            fragment.registers = 8;
        }
        Ok(fragment)
    }

    /// The bits of the element at `index`, in each lane.
    pub(super) fn extract(&self, registers: &[Row], index: usize) -> Row {
        let (bits, packed) = (self.element.bits(), self.element.per_register());
        registers[index / packed]
            .map(|register| register >> (index % packed * bits) & u64::MAX >> (64 - bits))
    }

    /// Packs elements, each given for every lane, into registers.
    pub(super) fn pack(&self, elements: &[Row]) -> Vec<Row> {
        let packed = |parts: &[Row], lane: usize| {
            parts
                .iter()
                .enumerate()
                .map(|(part, row)| row[lane] << (part * self.element.bits()))
                .sum()
        };
        elements
            .chunks(self.element.per_register())
            .map(|parts| std::array::from_fn(|lane| packed(parts, lane)))
            .collect()
    }

    /// The whole matrix, row by row.
    pub(super) fn gather(&self, registers: &[Row]) -> Vec<f64> {
        let mut matrix = vec![0.0; self.rows * self.columns];
        for (index, positions) in self.positions.iter().enumerate() {
            for (&(row, column), bits) in positions.iter().zip(self.extract(registers, index)) {
                matrix[row * self.columns + column] = self.element.value(bits);
            }
        }
        matrix
    }
}
