//! A buffer that knows its shape.

use std::sync::Arc;

use cudarc::driver::{CudaSlice, CudaStream, DeviceRepr, ValidAsZeroBits};

use super::layout::Layout;
use super::windows::{View, ViewMut};
use crate::Error;

/// A row-major tensor of `N` axes that owns its buffer.
///
/// ```no_run
/// # fn main() -> Result<(), zigkernel::Error> {
/// # let stream = zigkernel::context(0)?.default_stream();
/// let matrix = zigkernel::Tensor::from_host(&stream, [2, 3], &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
/// assert_eq!(matrix.view().transposed().shape(), [3, 2]);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Tensor<T, const N: usize> {
    buffer: CudaSlice<T>,
    layout: Layout<N>,
}

impl<T, const N: usize> Tensor<T, N> {
    /// Gives `buffer` this shape.
    ///
    /// # Errors
    ///
    /// If the buffer's length differs from the shape's number of elements, or a size or a stride is 2³² or more.
    pub fn new(buffer: CudaSlice<T>, shape: [usize; N]) -> Result<Self, Error> {
        let (layout, len) = (Layout::contiguous(shape, buffer.len())?, buffer.len());
        if element_count(shape) != len {
            let problem = format!(
                "the shape {shape:?} has {} elements, but the buffer has {len}",
                element_count(shape)
            );
            return Err(Error::BadView { problem });
        }
        Ok(Self { buffer, layout })
    }

    /// Copies `elements` to the device.
    ///
    /// # Errors
    ///
    /// As for [`new`](Self::new), or if the device has no memory left.
    pub fn from_host(
        stream: &Arc<CudaStream>,
        shape: [usize; N],
        elements: &[T],
    ) -> Result<Self, Error>
    where
        T: DeviceRepr,
    {
        Self::new(stream.clone_htod(elements)?, shape)
    }

    /// A tensor of zeros.
    ///
    /// # Errors
    ///
    /// If a size or a stride is 2³² or more, or the device has no memory left.
    pub fn zeros(stream: &Arc<CudaStream>, shape: [usize; N]) -> Result<Self, Error>
    where
        T: DeviceRepr + ValidAsZeroBits,
    {
        // Refuse a shape whose size in bytes overflows a `usize`, rather than allocate too little.
        let layout = Layout::contiguous(shape, isize::MAX.unsigned_abs() / size_of::<T>().max(1))?;
        Ok(Self { buffer: stream.alloc_zeros(element_count(shape))?, layout })
    }

    /// The number of elements along each axis.
    pub fn shape(&self) -> [usize; N] {
        self.view().shape()
    }

    /// A view of the whole tensor, for a kernel that reads it.
    pub fn view(&self) -> View<'_, T, N> {
        View { buffer: &self.buffer, layout: self.layout }
    }

    /// A mutable view of the whole tensor, for a kernel that writes it.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        ViewMut { buffer: &mut self.buffer, layout: self.layout }
    }

    /// The underlying buffer, for a copy to the host or for a kernel that takes a slice.
    pub fn buffer(&self) -> &CudaSlice<T> {
        &self.buffer
    }
}

fn element_count<const N: usize>(shape: [usize; N]) -> usize {
    shape.into_iter().fold(1, usize::saturating_mul)
}
