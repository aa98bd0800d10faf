//! One argument of a launch, in the form that the driver reads.

use std::ffi::c_void;
use std::marker::PhantomData;

use cudarc::driver::{CudaStream, DeviceRepr, SyncOnDrop};

use crate::buffer::sealed::Lease;
use crate::{Buffer, BufferMut};

/// A value, or a buffer that is in use until this is dropped.
pub struct Argument<'a>(Kind<'a>);

enum Kind<'a> {
    Value(*const c_void, PhantomData<&'a ()>),
    /// The address and the length, as a Zig slice has them. For a pointer the driver reads only
    /// the first, since it takes each argument's size from the kernel.
    Buffer {
        slice: [u64; 2],
        _guard: Option<SyncOnDrop<'a>>,
    },
}

impl<'a> Argument<'a> {
    /// A null pointer or slice.
    pub fn null() -> Self {
        Self(Kind::Buffer { slice: [0, 0], _guard: None })
    }

    /// Passes `value` by value.
    pub fn value<T: DeviceRepr>(value: &'a T) -> Self {
        Self(Kind::Value(std::ptr::from_ref(value).cast(), PhantomData))
    }

    /// Passes a buffer that the kernel only reads, once earlier writes to it are done.
    pub fn read<T>(buffer: &'a (impl Buffer<T> + ?Sized), stream: &'a CudaStream) -> Self {
        Self::buffer(buffer.lease(stream))
    }

    /// Passes a buffer that the kernel may write, once earlier uses of it are done.
    pub fn write<T>(buffer: &'a mut (impl BufferMut<T> + ?Sized), stream: &'a CudaStream) -> Self {
        Self::buffer(buffer.lease_mut(stream))
    }

    fn buffer(Lease { address, len, guard }: Lease<'a>) -> Self {
        // A driver gives an empty buffer the address 0, which Zig would take for null.
        const DANGLING: u64 = 256;
        let address = if address == 0 { DANGLING } else { address };
        Self(Kind::Buffer { slice: [address, len as u64], _guard: Some(guard) })
    }

    pub(crate) fn as_ptr(&self) -> *mut c_void {
        match &self.0 {
            Kind::Value(value, _) => value.cast_mut(),
            Kind::Buffer { slice, .. } => slice.as_ptr().cast_mut().cast(),
        }
    }
}
