//! Tensor maps, which say how a bulk copy cuts tiles out of a tensor. The GPU's format is undocumented, so
//! the emulator has its own.

use zigkernel_ptx::Type;

use crate::swizzle::Swizzle;

pub(crate) const MOST_AXES: usize = 5;

/// A magic number that distinguishes a map from other bytes.
const SIGNATURE: u64 = u64::from_le_bytes(*b"zk-tiles");

/// The axes start with the innermost.
#[derive(Clone, Copy)]
pub(crate) struct TensorMap {
    pub(crate) address: u64,
    /// A `CUtensorMapDataType`.
    pub(crate) data_type: u8,
    pub(crate) rank: u8,
    pub(crate) swizzle: Swizzle,
    pub(crate) fills_with_nan: bool,
    pub(crate) axes: [Axis; MOST_AXES],
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Axis {
    /// In elements, as are `tile` and `step`.
    pub(crate) len: u64,
    /// In bytes.
    pub(crate) stride: u64,
    pub(crate) tile: u16,
    pub(crate) step: u8,
}

impl Axis {
    /// The number of a tile's elements along this axis.
    pub(crate) fn taken(self) -> usize {
        usize::from(self.tile).div_ceil(self.step.into())
    }
}

impl TensorMap {
    pub(crate) const SIZE: usize = 128;
    pub(crate) const ALIGNMENT: u8 = 64;

    pub(crate) fn element(&self) -> Option<Type> {
        use Type::{Bf16, F16, F32, F64, S32, S64, U8, U16, U32, U64};
        let types = [U8, U16, U32, S32, U64, S64, F16, F32, F64, Bf16];
        types.get(usize::from(self.data_type)).copied()
    }

    pub(crate) fn used_axes(&self) -> &[Axis] {
        &self.axes[..self.rank.into()]
    }

    /// Which of the driver's rules it breaks, if any.
    pub(crate) fn problem(&self) -> Option<&'static str> {
        let Some(element) = self.element() else { return Some("its element type is unknown") };
        if !(1..=MOST_AXES).contains(&self.rank.into()) {
            return Some("it must have 1 to 5 axes");
        }
        let any = |is_wrong: fn(&Axis) -> bool| self.used_axes().iter().any(is_wrong);
        let row = usize::from(self.axes[0].tile) * element.size() as usize;
        let is_bad_stride = |axis: &Axis| !axis.stride.is_multiple_of(16) || axis.stride >= 1 << 40;
        Some(match self {
            _ if !self.address.is_multiple_of(16) => "its address must be a multiple of 16",
            _ if any(|axis| !(1..=1 << 32).contains(&axis.len)) => {
                "an axis must have 1 to 2^32 elements"
            }
            _ if self.used_axes()[1..].iter().any(is_bad_stride) => {
                "a stride must be a multiple of 16 bytes, and below 2^40"
            }
            _ if any(|axis| !(1..=256).contains(&axis.tile)) => {
                "a box must have 1 to 256 elements along each axis"
            }
            _ if any(|axis| !(1..=8).contains(&axis.step)) => {
                "an element stride must be from 1 to 8"
            }
            _ if !row.is_multiple_of(16) => "a row of the box must be a multiple of 16 bytes",
            _ if self.swizzle != Swizzle::None && row > self.swizzle.span() => {
                "a row of the box must be no wider than the swizzle"
            }
            _ if self.fills_with_nan && !element.is_float() => "only floats can be filled with NaN",
            _ => return None,
        })
    }

    /// The second word stays empty, since CUTLASS and Triton clear a bit there as a workaround for a GPU's map.
    pub(crate) fn encode(&self) -> [u8; Self::SIZE] {
        let form =
            [self.data_type, self.rank, self.swizzle as u8, self.fills_with_nan.into(), 0, 0, 0, 0];
        let head = [self.address, 0, SIGNATURE, u64::from_le_bytes(form)];
        let axes = self.axes.iter().flat_map(|axis| {
            [axis.len | u64::from(axis.tile) << 40 | u64::from(axis.step) << 56, axis.stride]
        });
        let mut bytes = [0; Self::SIZE];
        for (to, word) in bytes.as_chunks_mut().0.iter_mut().zip(head.into_iter().chain(axes)) {
            *to = word.to_le_bytes();
        }
        bytes
    }

    /// `None` unless the bytes are those of a valid map.
    pub(crate) fn decode(bytes: &[u8; Self::SIZE]) -> Option<Self> {
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let [data_type, rank, swizzle, fills_with_nan, ..] = word(3).to_le_bytes();
        let axes = std::array::from_fn(|axis| {
            let (sizes, stride) = (word(4 + 2 * axis), word(5 + 2 * axis));
            Axis {
                len: sizes % (1 << 40),
                stride,
                tile: (sizes >> 40) as u16,
                step: (sizes >> 56) as u8,
            }
        });
        let swizzle = Swizzle::of_tensor_map(swizzle.into())?;
        let map = Self {
            address: word(0),
            data_type,
            rank,
            swizzle,
            fills_with_nan: fills_with_nan != 0,
            axes,
        };
        (word(2) == SIGNATURE && map.problem().is_none()).then_some(map)
    }
}
