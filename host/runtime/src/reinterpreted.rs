//! A buffer that is passed as one of another element type.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use cudarc::driver::CudaStream;
use cudarc::driver::sys::CUdeviceptr;

use crate::bf16::sealed::Takes;
use crate::buffer::sealed::{Extent, Holds, Of, Read, Write};
use crate::guard::Guard;
use crate::{Buffer, BufferMut};

/// The bytes of a borrowed buffer as `U`s, for a kernel that only moves them or compares their bits.
///
/// Unlike a [`RawBuffer`](crate::RawBuffer), it is still ordered across streams by cudarc. A launch checks
/// its alignment.
pub struct Reinterpreted<B, U> {
    buffer: B,
    len: usize,
    element: PhantomData<U>,
}

impl<B: Deref, U> Reinterpreted<B, U> {
    /// Reinterprets `buffer`, which is a `&` or `&mut` reference to a buffer. Trailing bytes that do not
    /// fill a `U` are left out.
    ///
    /// # Safety
    ///
    /// The bytes must be valid as `U`s, and what a kernel leaves there must be valid as `T`s.
    pub unsafe fn new<T>(buffer: B) -> Self
    where
        B::Target: Buffer<T>,
    {
        let bytes = buffer.element_count() * size_of::<T>();
        Self { buffer, len: bytes.checked_div(size_of::<U>()).unwrap_or(0), element: PhantomData }
    }
}

#[diagnostic::do_not_recommend]
impl<B: Deref<Target: Read>, U> Buffer<U> for Reinterpreted<B, U> {}

#[diagnostic::do_not_recommend]
impl<B: DerefMut<Target: Read + Write>, U> BufferMut<U> for Reinterpreted<B, U> {}

impl<B, U> Of<U> for Reinterpreted<B, U> {}

impl<G, B, U> Holds<G> for Reinterpreted<B, U> where dyn Takes<G>: Takes<U> {}

impl<B: Deref<Target: Read>, U> Read for Reinterpreted<B, U> {
    fn extent(&self) -> Extent<'_> {
        Extent { len: self.len, ..self.buffer.extent() }
    }

    fn address<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, Option<Guard<'a>>) {
        self.buffer.address(stream)
    }
}

impl<B: DerefMut<Target: Write>, U> Write for Reinterpreted<B, U> {
    fn address_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, Option<Guard<'a>>) {
        self.buffer.address_mut(stream)
    }
}
