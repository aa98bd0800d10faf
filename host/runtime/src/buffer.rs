//! The types that can be passed for a kernel's pointer or slice.

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{
    CudaContext, CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut,
    DeviceSlice, UnifiedSlice, UnifiedView, UnifiedViewMut,
};

use crate::bf16::sealed::Takes;
use crate::guard::{Guard, Memory};

/// Device memory that holds `T`s: a `CudaSlice`, a `UnifiedSlice`, a view of either, or a
/// [`RawBuffer`](crate::RawBuffer).
///
/// The trait is sealed. cudarc's `DevicePtr` is not, so anyone could implement that to return any address.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a device buffer of `{T}`",
    label = "the kernel takes a buffer of `{T}` here",
    note = "pass a `CudaSlice<{T}>` or a view of one; `stream.clone_htod` makes one from host data"
)]
pub trait Buffer<T>: sealed::Of<T> + BufferFor<T> {
    /// The number of elements, for generic code.
    fn element_count(&self) -> usize {
        self.extent().len
    }
}

/// A [`Buffer`] that a kernel may write.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a writable device buffer of `{T}`",
    label = "the kernel writes to a buffer of `{T}` here",
    note = "pass a `CudaSlice<{T}>` or a mutable view of one; `stream.clone_htod` makes one from host data"
)]
pub trait BufferMut<T>: Buffer<T> + BufferMutFor<T> {}

/// A [`Buffer`] of `G`, or of a type that [stands for](crate::StandsFor) it.
pub trait BufferFor<G>: sealed::Holds<G> + sealed::Read {}

/// A [`BufferMut`] of `G`, or of a type that [stands for](crate::StandsFor) it.
pub trait BufferMutFor<G>: BufferFor<G> + sealed::Write {}

impl<G, B: sealed::Holds<G> + sealed::Read> BufferFor<G> for B {}
impl<G, B: BufferFor<G> + sealed::Write> BufferMutFor<G> for B {}

pub(crate) mod sealed {
    use std::sync::Arc;

    use super::{CUdeviceptr, CudaContext, CudaStream, Guard};

    pub struct Extent<'a> {
        pub(crate) len: usize,
        /// The context that the buffer belongs to, if known.
        pub(crate) context: Option<&'a Arc<CudaContext>>,
    }

    /// Its elements are `T`s.
    pub trait Of<T> {}

    /// Its elements are `G`s, or stand for them.
    pub trait Holds<G> {}

    /// Asking for the address makes `stream` wait for what must come first. Dropping the guard
    /// tells cudarc that the work has been queued.
    pub trait Read {
        fn extent(&self) -> Extent<'_>;
        fn address<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, Option<Guard<'a>>);
    }

    pub trait Write {
        fn address_mut<'a>(
            &'a mut self,
            stream: &'a CudaStream,
        ) -> (CUdeviceptr, Option<Guard<'a>>);
    }
}

macro_rules! readable {
    ($memory:ident: $($buffer:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Buffer<T> for $buffer {}

        impl<T> sealed::Of<T> for $buffer {}

        impl<G, T> sealed::Holds<G> for $buffer where dyn Takes<G>: Takes<T> {}

        impl<T> sealed::Read for $buffer {
            #[inline(always)]
            fn extent(&self) -> sealed::Extent<'_> {
                sealed::Extent { len: DeviceSlice::len(self), context: Some(DeviceSlice::stream(self).context()) }
            }

            #[inline(always)]
            fn address<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, Option<Guard<'a>>) {
                let (address, guard) = self.device_ptr(stream);
                (address, Guard::new(guard, Memory::$memory))
            }
        }
    )*};
}

macro_rules! writable {
    ($memory:ident: $($buffer:ty),*) => {$(
        readable!($memory: $buffer);

        #[diagnostic::do_not_recommend]
        impl<T> BufferMut<T> for $buffer {}

        impl<T> sealed::Write for $buffer {
            #[inline(always)]
            fn address_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, Option<Guard<'a>>) {
                let (address, guard) = self.device_ptr_mut(stream);
                (address, Guard::new(guard, Memory::$memory))
            }
        }
    )*};
}

readable!(Device: CudaView<'_, T>);
readable!(Unified: UnifiedView<'_, T>);
writable!(Device: CudaSlice<T>, CudaViewMut<'_, T>);
writable!(Unified: UnifiedSlice<T>, UnifiedViewMut<'_, T>);
