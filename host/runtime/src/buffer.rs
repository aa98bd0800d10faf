//! What can stand for a kernel's pointer or slice.

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop,
    UnifiedSlice, UnifiedView, UnifiedViewMut,
};

/// Device memory that holds `T`s: a `CudaSlice`, a `UnifiedSlice`, or a view of either.
///
/// The trait is sealed. cudarc's `DevicePtr` is not, so anyone could make it give any address.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a device buffer of `{T}`",
    label = "the kernel takes a buffer of `{T}` here",
    note = "pass a `CudaSlice<{T}>` or a view of one; `stream.clone_htod` makes one from host data"
)]
pub trait Buffer<T>: sealed::Read<T> {}

/// A [`Buffer`] that a kernel may write.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a writable device buffer of `{T}`",
    label = "the kernel writes to a buffer of `{T}` here",
    note = "pass a `CudaSlice<{T}>` or a mutable view of one; `stream.clone_htod` makes one from host data"
)]
pub trait BufferMut<T>: Buffer<T> + sealed::Write<T> {}

pub(crate) mod sealed {
    use super::{CUdeviceptr, CudaStream, SyncOnDrop};

    /// A buffer in use on a stream. Dropping it tells cudarc that the work has been queued.
    pub struct Lease<'a> {
        pub(crate) address: CUdeviceptr,
        pub(crate) len: usize,
        pub(crate) guard: SyncOnDrop<'a>,
    }

    pub trait Read<T> {
        fn lease<'a>(&'a self, stream: &'a CudaStream) -> Lease<'a>;
    }

    pub trait Write<T> {
        fn lease_mut<'a>(&'a mut self, stream: &'a CudaStream) -> Lease<'a>;
    }
}

macro_rules! readable {
    ($($buffer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Buffer<T> for $buffer {}

        impl<T> sealed::Read<T> for $buffer {
            fn lease<'a>(&'a self, stream: &'a CudaStream) -> sealed::Lease<'a> {
                let (address, guard) = self.device_ptr(stream);
                sealed::Lease { address, len: DeviceSlice::len(self), guard }
            }
        }
    )*};
}

macro_rules! writable {
    ($($buffer:ty),*) => {$(
        readable!($buffer);

        #[diagnostic::do_not_recommend]
        impl<T> BufferMut<T> for $buffer {}

        impl<T> sealed::Write<T> for $buffer {
            fn lease_mut<'a>(&'a mut self, stream: &'a CudaStream) -> sealed::Lease<'a> {
                let len = DeviceSlice::len(self);
                let (address, guard) = self.device_ptr_mut(stream);
                sealed::Lease { address, len, guard }
            }
        }
    )*};
}

readable!(CudaView<'_, T>, UnifiedView<'_, T>);
writable!(CudaSlice<T>, CudaViewMut<'_, T>, UnifiedSlice<T>, UnifiedViewMut<'_, T>);
