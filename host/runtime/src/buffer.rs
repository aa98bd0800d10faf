//! What can stand for a kernel's pointer or slice.

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    CudaContext, CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut,
    DeviceSlice, SyncOnDrop, UnifiedSlice, UnifiedView, UnifiedViewMut,
};

/// Device memory that holds `T`s: a `CudaSlice`, a `UnifiedSlice`, a view of either, or a
/// [`RawBuffer`](crate::RawBuffer).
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
    use std::sync::Arc;

    use super::{CUdeviceptr, CudaContext, CudaStream, SyncOnDrop};

    pub struct Extent<'a> {
        pub(crate) len: usize,
        /// The one that it belongs to, if that is known.
        pub(crate) context: Option<&'a Arc<CudaContext>>,
    }

    /// Asking for the address makes `stream` wait for what must come first. Dropping the guard
    /// tells cudarc that the work has been queued.
    pub trait Read<T> {
        fn extent(&self) -> Extent<'_>;
        fn address<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, Option<SyncOnDrop<'a>>);
    }

    pub trait Write<T> {
        fn address_mut<'a>(
            &'a mut self,
            stream: &'a CudaStream,
        ) -> (CUdeviceptr, Option<SyncOnDrop<'a>>);
    }
}

/// With one stream the guard does nothing, and moving it about is a good part of a launch's cost.
#[inline(always)]
fn keep_if_tracked<'a>(guard: SyncOnDrop<'a>, stream: &CudaStream) -> Option<SyncOnDrop<'a>> {
    if matches!(guard, SyncOnDrop::Record(_))
        && !stream.context().is_managing_stream_synchronization()
    {
        std::mem::forget(guard);
        return None;
    }
    Some(guard)
}

macro_rules! readable {
    ($($buffer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Buffer<T> for $buffer {}

        impl<T> sealed::Read<T> for $buffer {
            #[inline(always)]
            fn extent(&self) -> sealed::Extent<'_> {
                sealed::Extent { len: DeviceSlice::len(self), context: Some(DeviceSlice::stream(self).context()) }
            }

            #[inline(always)]
            fn address<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, Option<SyncOnDrop<'a>>) {
                let (address, guard) = self.device_ptr(stream);
                (address, keep_if_tracked(guard, stream))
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
            #[inline(always)]
            fn address_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, Option<SyncOnDrop<'a>>) {
                let (address, guard) = self.device_ptr_mut(stream);
                (address, keep_if_tracked(guard, stream))
            }
        }
    )*};
}

readable!(CudaView<'_, T>, UnifiedView<'_, T>);
writable!(CudaSlice<T>, CudaViewMut<'_, T>, UnifiedSlice<T>, UnifiedViewMut<'_, T>);
