//! How bulk copies and `wgmma` shuffle the 16-byte chunks of a tile, so that a column lies in many banks.

pub(crate) const CHUNK: usize = 16;

/// A swizzle mode, named by the span in bytes within which it moves a chunk.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Swizzle {
    None,
    Bytes32,
    Bytes64,
    Bytes128,
}

impl Swizzle {
    /// From a `CUtensorMapSwizzle`.
    pub(crate) fn of_tensor_map(code: u32) -> Option<Self> {
        [Self::None, Self::Bytes32, Self::Bytes64, Self::Bytes128].get(code as usize).copied()
    }

    pub(crate) fn of_descriptor(descriptor: u64) -> Self {
        [Self::None, Self::Bytes128, Self::Bytes64, Self::Bytes32][(descriptor >> 62) as usize]
    }

    pub(crate) fn span(self) -> usize {
        CHUNK << self as usize
    }

    /// Where a chunk goes. The pattern follows the address, and starts `shift` lines of 128 bytes late.
    #[inline]
    pub(crate) fn apply(self, address: u64, shift: u64) -> u64 {
        let line = (address >> 7).wrapping_sub(shift);
        address ^ (line % (1 << self as u32)) << 4
    }
}
