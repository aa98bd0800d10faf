//! Decodes a `wgmma` matrix descriptor into addresses in shared memory.
//!
//! A line is a row of A or a column of B. In a K-major matrix, each group of eight lines is
//! consecutive, one swizzle span apart. In a transposed matrix, each group of eight steps along K
//! is laid out that way instead.

use std::ops::Range;

use crate::swizzle::{CHUNK, Swizzle};

pub(super) struct Descriptor {
    /// The low 18 bits of an address.
    pub(super) start: u64,
    leading: u64,
    stride: u64,
    shift: u64,
    swizzle: Swizzle,
}

/// Sixteen bytes of a matrix: half of one line or, if the matrix is transposed, one step along K of
/// eight lines.
pub(super) struct Chunk {
    pub(super) address: u64,
    pub(super) lines: Range<usize>,
    /// Which half of the line this is or, if the matrix is transposed, which step along K.
    pub(super) depth: usize,
}

impl Descriptor {
    pub(super) fn new(bits: u64) -> Self {
        let field = |lowest: u32| (bits >> lowest & 0x3fff) * CHUNK as u64;
        let (shift, swizzle) = (bits >> 49 & 7, Swizzle::of_descriptor(bits));
        Self { start: field(0), leading: field(16), stride: field(32), shift, swizzle }
    }

    pub(super) fn chunks(&self, lines: Range<usize>, is_transposed: bool) -> Vec<Chunk> {
        let (span, is_plain) = (self.swizzle.span(), self.swizzle == Swizzle::None);
        let mut chunks = Vec::new();
        let mut add = |offset: u64, lines, depth| {
            chunks.push(Chunk {
                address: self.swizzle.apply(self.start + offset, self.shift),
                lines,
                depth,
            });
        };
        if is_transposed {
            let (across, along) =
                if is_plain { (self.stride, self.leading) } else { (self.leading, self.stride) };
            for line in lines.step_by(8) {
                let first = (2 * line / span) as u64 * across + (2 * line % span) as u64;
                for step in 0..16 {
                    add(
                        first + (step / 8) as u64 * along + (step % 8 * span) as u64,
                        line..line + 8,
                        step,
                    );
                }
            }
        } else {
            let second_half = if is_plain { self.leading } else { CHUNK as u64 };
            for line in lines {
                let first = (line / 8) as u64 * self.stride + (line % 8 * span) as u64;
                add(first, line..line + 1, 0);
                add(first + second_half, line..line + 1, 1);
            }
        }
        chunks
    }
}
