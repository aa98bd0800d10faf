//! A view that a kernel copies in whole tiles.

use std::fmt;

use super::layout::Layout;
use super::windows::{View, ViewMut};
use crate::Error;

/// The number of bytes that a bulk copy moves at a time.
pub(super) const CHUNK: usize = 16;

/// A [`View`] for a kernel's `cuda.TensorMap`. The launcher adds the shape and the swizzle of the kernel's tile.
///
/// ```no_run
/// # fn main() -> Result<(), zigkernel::Error> {
/// # let stream = zigkernel::context(0)?.default_stream();
/// let buffer = stream.alloc_zeros::<f32>(100 * 64)?;
/// let map = zigkernel::TensorMap::new(zigkernel::View::new(&buffer, [100, 64])?)?;
/// assert_eq!(map.shape(), [100, 64]);
/// # Ok(())
/// # }
/// ```
#[must_use]
pub struct TensorMap<'a, T, const N: usize>(pub(super) View<'a, T, N>);

/// A [`ViewMut`] for a kernel's `cuda.TensorMapMut`.
#[must_use]
pub struct TensorMapMut<'a, T, const N: usize>(pub(super) ViewMut<'a, T, N>);

macro_rules! common {
    ($($Map:ident),*) => {$(
        impl<T, const N: usize> $Map<'_, T, N> {
            /// The number of elements along each axis.
            pub fn shape(&self) -> [usize; N] {
                self.0.shape()
            }
        }

        impl<T, const N: usize> fmt::Debug for $Map<'_, T, N> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($Map)).field(&self.0).finish()
            }
        }
    )*};
}
common!(TensorMap, TensorMapMut);

impl<'a, T, const N: usize> TensorMap<'a, T, N> {
    /// Makes a tensor map of `view`.
    ///
    /// # Errors
    ///
    /// If the last axis does not have a stride of 1, or the start or another stride is not a multiple of 16 bytes.
    pub fn new(view: View<'a, T, N>) -> Result<Self, Error> {
        check::<T, N>(view.layout, false).map(|()| Self(view))
    }
}

impl<'a, T, const N: usize> TensorMapMut<'a, T, N> {
    /// Makes a writable tensor map of `view`.
    ///
    /// # Errors
    ///
    /// As for [`TensorMap::new`]. Each row must also be a multiple of 16 bytes, since a GPU stores 16 bytes at a time.
    pub fn new(view: ViewMut<'a, T, N>) -> Result<Self, Error> {
        check::<T, N>(view.layout, true).map(|()| Self(view))
    }

    /// Reborrows the map for one launch, so that `self` can be used again afterwards.
    pub fn reborrow(&mut self) -> TensorMapMut<'_, T, N> {
        TensorMapMut(self.0.reborrow())
    }
}

impl<T, const N: usize> Clone for TensorMap<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for TensorMap<'_, T, N> {}

fn check<T, const N: usize>(
    Layout { offset, shape, strides }: Layout<N>,
    is_stored: bool,
) -> Result<(), Error> {
    const { assert!(N >= 1 && N <= 5, "a tensor map has 1 to 5 axes") };
    let is_whole = |elements: usize| (elements * size_of::<T>()).is_multiple_of(CHUNK);
    let unit = CHUNK / size_of::<T>().clamp(1, CHUNK);
    let problem = if shape.contains(&0) {
        return Ok(());
    } else if shape[N - 1] > 1 && strides[N - 1] != 1 {
        format!(
            "its last axis must have a stride of 1, but the strides are {strides:?}; put the contiguous axis last"
        )
    } else if let Some(axis) =
        (0..N - 1).find(|&axis| shape[axis] > 1 && !is_whole(strides[axis] as usize))
    {
        format!(
            "axis {axis} has a stride of {} elements, but it must be a multiple of {unit}; pad the rows, and use `with_strides`",
            strides[axis]
        )
    } else if is_stored && !is_whole(shape[N - 1] as usize) {
        format!(
            "its rows have {} elements, but a GPU stores {unit} at a time, and would write beyond them; widen the view to a multiple of {unit}",
            shape[N - 1]
        )
    } else if !is_whole(offset) {
        format!(
            "it starts {offset} elements into its buffer, but that must be a multiple of {unit}"
        )
    } else {
        return Ok(());
    };
    Err(Error::BadTensorMap { problem })
}
