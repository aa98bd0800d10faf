//! A buffer with a layout.

use std::fmt;
use std::ops::Range;

use super::layout::Layout;
use crate::{Buffer, BufferMut, Error};

/// A tensor of `N` axes in a borrowed buffer, which a kernel can read. All its elements are within the buffer.
///
/// ```no_run
/// # fn main() -> Result<(), zigkernel::Error> {
/// # let stream = zigkernel::context(0)?.default_stream();
/// let buffer = stream.alloc_zeros::<f32>(12)?;
/// let corner = zigkernel::View::new(&buffer, [3, 4])?.transposed().window([2..4, 0..2])?;
/// assert_eq!((corner.shape(), corner.strides()), ([2, 2], [1, 4]));
/// # Ok(())
/// # }
/// ```
#[must_use]
pub struct View<'a, T, const N: usize> {
    pub(super) buffer: &'a dyn Buffer<T>,
    pub(super) layout: Layout<N>,
}

/// A [`View`] that a kernel can write. No two of its elements overlap.
#[must_use]
pub struct ViewMut<'a, T, const N: usize> {
    pub(super) buffer: &'a mut dyn BufferMut<T>,
    pub(super) layout: Layout<N>,
}

impl<'a, T, const N: usize> View<'a, T, N> {
    /// A row-major view of the start of `buffer`.
    ///
    /// # Errors
    ///
    /// If the buffer is too short, or a size or a stride is 2³² or more.
    pub fn new(buffer: &'a impl Buffer<T>, shape: [usize; N]) -> Result<Self, Error> {
        Ok(Self { layout: Layout::contiguous(shape, buffer.extent().len)?, buffer })
    }

    /// A view with explicit `strides`, in elements. A stride of 0 repeats an element along that axis.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new).
    pub fn with_strides(
        buffer: &'a impl Buffer<T>,
        shape: [usize; N],
        strides: [usize; N],
    ) -> Result<Self, Error> {
        Ok(Self { layout: Layout::strided(shape, strides, buffer.extent().len)?, buffer })
    }
}

impl<'a, T, const N: usize> ViewMut<'a, T, N> {
    /// A mutable row-major view of the start of `buffer`.
    ///
    /// # Errors
    ///
    /// If the buffer is too short, or a size or a stride is 2³² or more.
    pub fn new(buffer: &'a mut impl BufferMut<T>, shape: [usize; N]) -> Result<Self, Error> {
        Ok(Self { layout: Layout::contiguous(shape, buffer.extent().len)?, buffer })
    }

    /// A mutable view with explicit `strides`, in elements.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), or if the axes overlap or interleave. Each stride must exceed the largest
    /// offset that the axes with smaller strides reach.
    pub fn with_strides(
        buffer: &'a mut impl BufferMut<T>,
        shape: [usize; N],
        strides: [usize; N],
    ) -> Result<Self, Error> {
        Ok(Self {
            layout: Layout::strided(shape, strides, buffer.extent().len)?.without_overlap()?,
            buffer,
        })
    }

    /// Reborrows the view for one launch, so that `self` can be used again afterwards.
    pub fn reborrow(&mut self) -> ViewMut<'_, T, N> {
        ViewMut { buffer: self.buffer, layout: self.layout }
    }

    /// Borrows the view as read-only.
    pub fn as_view(&self) -> View<'_, T, N> {
        View { buffer: self.buffer, layout: self.layout }
    }
}

macro_rules! common {
    ($($View:ident),*) => {$(
        impl<T, const N: usize> $View<'_, T, N> {
            /// Swaps its last two axes.
            pub fn transposed(self) -> Self {
                Self { layout: self.layout.transposed(), ..self }
            }

            /// Reorders the view's axes as `axes` lists them.
            ///
            /// # Errors
            ///
            /// If `axes` does not name each axis exactly once.
            pub fn permuted(self, axes: [usize; N]) -> Result<Self, Error> {
                Ok(Self { layout: self.layout.permuted(axes)?, ..self })
            }

            /// The sub-view that covers these index ranges, one for each axis.
            ///
            /// # Errors
            ///
            /// If a range is not within its shape.
            pub fn window(self, ranges: [Range<usize>; N]) -> Result<Self, Error> {
                Ok(Self { layout: self.layout.window(ranges)?, ..self })
            }

            /// The number of elements along each axis.
            pub fn shape(&self) -> [usize; N] {
                self.layout.shape.map(|size| size as usize)
            }

            /// The distance between neighbouring elements along each axis, in elements of the buffer.
            pub fn strides(&self) -> [usize; N] {
                self.layout.strides.map(|stride| stride as usize)
            }
        }

        impl<T, const N: usize> fmt::Debug for $View<'_, T, N> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let Layout { offset, shape, strides } = &self.layout;
                f.debug_struct(stringify!($View)).field("offset", offset).field("shape", shape).field("strides", strides).finish()
            }
        }
    )*};
}

common!(View, ViewMut);

impl<T, const N: usize> Clone for View<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for View<'_, T, N> {}
