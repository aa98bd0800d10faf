//! Maps the bytes of a TMA tile between the tensor and shared memory.

use crate::swizzle::CHUNK;
use crate::tensor_map::TensorMap;

/// A range of bytes that is contiguous on both sides of a bulk copy.
pub(super) struct Run {
    pub(super) shared: u64,
    /// The address on the other side, or `None` if the run is outside the tensor.
    pub(super) other: Option<u64>,
    pub(super) len: usize,
}

pub(super) struct Tile<'a> {
    pub(super) map: &'a TensorMap,
    /// The size of an element, in bytes.
    pub(super) element: usize,
    pub(super) corner: &'a [i64],
    pub(super) is_stored: bool,
}

impl Tile<'_> {
    pub(super) fn row_bytes(&self) -> usize {
        usize::from(self.map.axes[0].tile) * self.element
    }

    fn rows(&self) -> usize {
        self.map.used_axes()[1..].iter().map(|axis| axis.taken()).product()
    }

    pub(super) fn size(&self) -> usize {
        self.rows() * self.row_bytes()
    }

    /// Splits the tile into runs. In shared memory, the tile's rows are consecutive from `start`.
    pub(super) fn runs(&self, start: u64) -> Vec<Run> {
        let (element, mut runs) = (self.element as i64, Vec::new());
        // An H100 stores whole 16-byte chunks, even if a row of the tensor ends inside one.
        let unit = if self.is_stored { CHUNK as u64 } else { 1 };
        let end = (self.map.axes[0].len * self.element as u64).next_multiple_of(unit) as i64;
        let first = self.corner[0] * element;
        for row in 0..self.rows() {
            let address = self.row_address(row);
            for offset in (0..self.row_bytes()).step_by(CHUNK) {
                let shared =
                    self.map.swizzle.apply(start + (row * self.row_bytes() + offset) as u64, 0);
                let byte = first + offset as i64;
                let other = address
                    .filter(|_| (0..end).contains(&byte))
                    .map(|row| row.wrapping_add(byte as u64));
                let inside = other.map_or(0, |_| (end - byte).min(CHUNK as i64) as usize);
                if inside > 0 {
                    runs.push(Run { shared, other, len: inside });
                }
                if inside < CHUNK {
                    runs.push(Run {
                        shared: shared + inside as u64,
                        other: None,
                        len: CHUNK - inside,
                    });
                }
            }
        }
        runs
    }

    /// Returns the address of the tensor row that contains this row of the tile, or `None` if the
    /// row is outside the tensor.
    fn row_address(&self, mut row: usize) -> Option<u64> {
        let mut address = self.map.address;
        for (axis, corner) in self.map.used_axes().iter().zip(self.corner).skip(1) {
            let index = corner + (row % axis.taken() * usize::from(axis.step)) as i64;
            let index = u64::try_from(index).ok().filter(|&index| index < axis.len)?;
            address = address.wrapping_add(index.wrapping_mul(axis.stride));
            row /= axis.taken();
        }
        Some(address)
    }
}
