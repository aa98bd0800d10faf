//! A view as an argument of one launch.

use std::ffi::c_void;

use super::layout::Layout;
use super::windows::{View, ViewMut};
use crate::Error;
use crate::call::{Call, Lease};

/// A view in use on a stream.
pub struct ViewLease<'a, const N: usize> {
    pub(super) argument: Argument<N>,
    _buffer: Lease<'a>,
}

/// A view in the device library's layout.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Argument<const N: usize> {
    pub(super) address: u64,
    pub(super) shape: [u32; N],
    pub(super) strides: [u32; N],
}

impl<'a, const N: usize> ViewLease<'a, N> {
    #[inline(always)]
    pub(super) fn new<T>(buffer: Lease<'a>, Layout { offset, shape, strides }: Layout<N>) -> Self {
        let address = buffer.slice[0] + (offset * size_of::<T>()) as u64;
        Self { argument: Argument { address, shape, strides }, _buffer: buffer }
    }

    /// The number of elements along each axis.
    #[inline(always)]
    pub fn shape(&self) -> [u32; N] {
        self.argument.shape
    }

    /// The stride of each axis, in elements.
    #[inline(always)]
    pub fn strides(&self) -> [u32; N] {
        self.argument.strides
    }

    /// The total number of elements.
    #[inline(always)]
    pub fn elements(&self) -> u128 {
        self.argument.shape.into_iter().map(u128::from).fold(1, u128::saturating_mul)
    }

    /// The address from which the driver reads the view argument.
    #[inline(always)]
    pub fn argument(&self) -> *mut c_void {
        std::ptr::from_ref(&self.argument).cast_mut().cast()
    }
}

impl<'a> Call<'a> {
    /// `read`, for a view.
    #[inline(always)]
    pub fn read_view<T, const N: usize>(
        &self,
        view: View<'a, T, N>,
        parameter: &'static str,
    ) -> Result<ViewLease<'a, N>, Error> {
        Ok(ViewLease::new::<T>(
            self.read(view.buffer, parameter, align_of::<T>() as u64, false)?,
            view.layout,
        ))
    }

    /// `write`, for a view.
    #[inline(always)]
    pub fn write_view<'v: 'a, T, const N: usize>(
        &self,
        view: ViewMut<'v, T, N>,
        parameter: &'static str,
    ) -> Result<ViewLease<'a, N>, Error> {
        Ok(ViewLease::new::<T>(
            self.write(view.buffer, parameter, align_of::<T>() as u64, false)?,
            view.layout,
        ))
    }
}
