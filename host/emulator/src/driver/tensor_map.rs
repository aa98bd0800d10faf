//! Making tensor maps.

use super::abi::Pointer;
use super::context::Context;
use super::status::{Result, Status};
use crate::swizzle::Swizzle;
use crate::tensor_map::{Axis, MOST_AXES, TensorMap};

type Encoded = Pointer<[u8; TensorMap::SIZE]>;

/// The `CUtensorMapDataType`s that round or flush floats during a copy.
const CONVERTING_TYPES: std::ops::RangeInclusive<u32> = 10..=12;

#[expect(clippy::too_many_arguments, reason = "these are the driver API's")]
pub(super) fn encode_tiled(
    out: Encoded,
    data_type: u32,
    rank: u32,
    address: u64,
    lens: Pointer<u64>,
    strides: Pointer<u64>,
    tile: Pointer<u32>,
    steps: Pointer<u32>,
    interleave: u32,
    swizzle: u32,
    promotion: u32,
    fill: u32,
) -> Result {
    if Context::current()?.device.capability() < (9, 0)
        || interleave != 0
        || CONVERTING_TYPES.contains(&data_type)
    {
        return Err(Status::NotSupported);
    }
    if promotion > 3 || fill > 1 {
        return Err(Status::InvalidValue);
    }
    let mut axes = [Axis::default(); MOST_AXES];
    for (index, axis) in axes.iter_mut().enumerate().take(rank as usize) {
        *axis = Axis {
            len: lens.read_at(index)?,
            stride: index.checked_sub(1).map_or(Ok(0), |below| strides.read_at(below))?,
            tile: tile.read_at(index)?.try_into().unwrap_or(0),
            step: steps.read_at(index)?.try_into().unwrap_or(0),
        };
    }
    let map = TensorMap {
        address,
        data_type: data_type.try_into().unwrap_or(u8::MAX),
        rank: rank.try_into().unwrap_or(0),
        swizzle: Swizzle::of_tensor_map(swizzle).ok_or(Status::InvalidValue)?,
        fills_with_nan: fill == 1,
        axes,
    };
    store(&map, &out)
}

pub(super) fn replace_address(encoded: Encoded, address: u64) -> Result {
    let map = TensorMap::decode(&encoded.read()?).ok_or(Status::InvalidValue)?;
    store(&TensorMap { address, ..map }, &encoded)
}

fn store(map: &TensorMap, out: &Encoded) -> Result {
    let is_aligned = out.get()?.addr().is_multiple_of(TensorMap::ALIGNMENT.into());
    if let Some(problem) =
        map.problem().or((!is_aligned).then_some("the map itself must be aligned to 64 bytes"))
    {
        eprintln!("zigkernel emulator: the tensor map is not valid: {problem}");
        return Err(Status::InvalidValue);
    }
    out.set(map.encode())
}
