//! A tensor map as an argument of one launch.

use std::ffi::c_void;
use std::ops::Deref;

use super::lease::{Argument, ViewLease};
use super::tensor_map::{CHUNK, TensorMap, TensorMapMut};
use crate::Error;
use crate::call::Call;
use crate::driver::hopper::ENCODE_TILED;

/// The tile that one of the kernel's copies moves.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The height, in elements.
    pub rows: u32,
    /// The width, in elements.
    pub columns: u32,
    /// The swizzle width in bytes, or 0 for none.
    pub swizzle: u32,
    /// The kind of the tile's elements.
    pub kind: ElementKind,
}

/// How a reducing copy interprets the bits of an element.
#[derive(Clone, Copy)]
pub enum ElementKind {
    /// As an unsigned integer.
    Bits,
    /// As a signed integer.
    Signed,
    /// As an IEEE float.
    Float,
    /// As a `bf16`.
    Bf16,
}

/// A tensor map in use on a stream. It has the shape of its view.
pub struct TileLease<'a, const N: usize> {
    argument: TileArgument<N>,
    view: ViewLease<'a, N>,
}

/// A tensor map in the kernel's layout. The kernel computes the last field itself.
#[repr(C, align(64))]
struct TileArgument<const N: usize> {
    map: [u64; 16],
    view: Argument<N>,
    map_address: u64,
}

impl<const N: usize> TileLease<'_, N> {
    /// The address from which the driver reads the tensor map argument.
    #[inline(always)]
    pub fn argument(&self) -> *mut c_void {
        std::ptr::from_ref(&self.argument).cast_mut().cast()
    }
}

impl<'a, const N: usize> Deref for TileLease<'a, N> {
    type Target = ViewLease<'a, N>;

    fn deref(&self) -> &Self::Target {
        &self.view
    }
}

impl<'a> Call<'a> {
    /// `read`, for a tensor map.
    pub fn read_tiles<T, const N: usize>(
        &self,
        map: TensorMap<'a, T, N>,
        parameter: &'static str,
        tile: Tile,
    ) -> Result<TileLease<'a, N>, Error> {
        let buffer = self.read(map.0.buffer, parameter, CHUNK as u64, false)?;
        self.encode(ViewLease::new::<T>(buffer, map.0.layout), size_of::<T>(), tile)
    }

    /// `write`, for a tensor map.
    pub fn write_tiles<'v: 'a, T, const N: usize>(
        &self,
        map: TensorMapMut<'v, T, N>,
        parameter: &'static str,
        tile: Tile,
    ) -> Result<TileLease<'a, N>, Error> {
        let buffer = self.write(map.0.buffer, parameter, CHUNK as u64, false)?;
        self.encode(ViewLease::new::<T>(buffer, map.0.layout), size_of::<T>(), tile)
    }

    /// Rejects an empty tensor, for which the driver cannot make a map. Call it once the launch's shape is known.
    pub fn require_elements<const N: usize>(
        &self,
        map: &TileLease<'_, N>,
        parameter: &'static str,
    ) -> Result<(), Error> {
        let shape = map.view.argument.shape;
        if self.shape.is_empty() || !shape.contains(&0) {
            return Ok(());
        }
        let problem = format!(
            "the tensor map `{parameter}` has the shape {shape:?}, but a GPU does not support empty tensor maps; skip the launch"
        );
        Err(Error::BadShape { kernel: self.kernel.symbol, problem })
    }

    fn encode<const N: usize>(
        &self,
        view: ViewLease<'a, N>,
        element: usize,
        tile: Tile,
    ) -> Result<TileLease<'a, N>, Error> {
        const PROMOTE_TO_128_BYTES: u32 = 2;
        let Argument { address, shape, strides } = view.argument;
        let mut argument = TileArgument { map: [0; 16], view: view.argument, map_address: 0 };
        if self.kernel.is_for_hopper && !shape.contains(&0) {
            // The driver lists the innermost axis first, and wants a valid stride even where the stride is never used.
            let inner = |axis: usize| N - 1 - axis;
            let lens: [u64; N] = std::array::from_fn(|axis| shape[inner(axis)].into());
            let stride = |axis| {
                if lens[axis] == 1 {
                    CHUNK as u64
                } else {
                    u64::from(strides[inner(axis)]) * element as u64
                }
            };
            let strides: [u64; N] = std::array::from_fn(stride);
            let sizes: [u32; N] = std::array::from_fn(|axis| {
                [tile.columns, tile.rows].get(axis).copied().unwrap_or(1)
            });
            let swizzle = (tile.swizzle / CHUNK as u32).checked_ilog2().unwrap_or(0);
            self.stream.context().bind_to_thread()?;
            // SAFETY: the map is aligned, and each list has as many numbers as the rank asks.
            unsafe {
                (*ENCODE_TILED)?(
                    argument.map.as_mut_ptr().cast(),
                    data_type(tile.kind, element),
                    N as u32,
                    address,
                    lens.as_ptr(),
                    strides[1..].as_ptr(),
                    sizes.as_ptr(),
                    [1; N].as_ptr(),
                    0,
                    swizzle,
                    PROMOTE_TO_128_BYTES,
                    0,
                )
            }
            .result()?;
        }
        Ok(TileLease { argument, view })
    }
}

/// A `CUtensorMapDataType`.
fn data_type(kind: ElementKind, bytes: usize) -> u32 {
    match (kind, bytes) {
        (ElementKind::Bf16, _) => 9,
        (ElementKind::Float, _) => 5 + bytes.ilog2(),
        (ElementKind::Signed, 4) => 3,
        (ElementKind::Signed, 8) => 5,
        (_, 8) => 4,
        _ => bytes.ilog2(),
    }
}
