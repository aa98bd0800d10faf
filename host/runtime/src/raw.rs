//! Raw device addresses, without lifetime tracking or stream ordering.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{CudaStream, DeviceRepr, ValidAsZeroBits};

use crate::bf16::sealed::Takes;
use crate::buffer::sealed::{Extent, Holds, Of, Read, Write};
use crate::guard::Guard;
use crate::{Buffer, BufferMut};

/// A Zig pointer inside a struct, an array or a global. It may be null if the Zig type is optional.
///
/// A launch cannot check a raw pointer, so a kernel that takes one is never `@safe`.
#[repr(transparent)]
pub struct RawPointer<T>(CUdeviceptr, PhantomData<fn() -> T>);

/// A Zig slice inside a struct, an array or a global. It may be null if the Zig type is optional.
///
/// A launch cannot check a raw slice, so a kernel that takes one is never `@safe`.
#[repr(C)]
pub struct RawSlice<T> {
    /// The first element.
    pub ptr: RawPointer<T>,
    /// The number of elements.
    pub len: usize,
}

/// A [`BufferMut`] at any address: memory from outside cudarc, or one buffer passed twice.
///
/// It is `Copy`, and converts into a [`RawPointer`] or a [`RawSlice`].
pub struct RawBuffer<T>(RawSlice<T>);

impl<T> RawPointer<T> {
    /// Zig's `null`.
    pub const NULL: Self = Self::new(0);

    /// A pointer to this device address.
    pub const fn new(address: CUdeviceptr) -> Self {
        Self(address, PhantomData)
    }

    /// The device address.
    pub const fn address(self) -> CUdeviceptr {
        self.0
    }

    /// Whether it is Zig's `null`.
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }
}

impl<T> RawSlice<T> {
    /// Zig's `null`.
    pub const NULL: Self = Self { ptr: RawPointer::NULL, len: 0 };
}

impl<T> RawBuffer<T> {
    /// `len` elements at this device address. A launch still checks its length and alignment.
    ///
    /// # Safety
    ///
    /// For every launch that is given this buffer or a copy of it, until that launch has ended:
    ///
    /// - the address must be that of `len` valid `T`s which the stream's context can reach;
    /// - all other work on that memory must be ordered before or after the launch, since cudarc
    ///   does not track it;
    /// - if it overlaps another argument, the kernel must be correct for that. `@safe` does not
    ///   promise it.
    pub const unsafe fn new(address: CUdeviceptr, len: usize) -> Self {
        Self(RawSlice { ptr: RawPointer::new(address), len })
    }

    /// Aliases the memory of `buffer`, for launches on `stream`. The stream first waits for earlier uses of the buffer.
    ///
    /// # Safety
    ///
    /// As for [`new`](Self::new). In particular `buffer` must outlive those launches, and another
    /// stream that uses it afterwards must first `join` this one.
    pub unsafe fn alias(buffer: &mut impl BufferMut<T>, stream: &CudaStream) -> Self {
        let len = buffer.extent().len;
        // A driver gives an empty buffer the address 0, which Zig would take for null.
        let address =
            if len == 0 { align_of::<T>().max(256) as u64 } else { buffer.address_mut(stream).0 };
        // SAFETY: the caller's promise.
        unsafe { Self::new(address, len) }
    }
}

impl<T> From<RawBuffer<T>> for RawPointer<T> {
    fn from(buffer: RawBuffer<T>) -> Self {
        buffer.0.ptr
    }
}

impl<T> From<RawBuffer<T>> for RawSlice<T> {
    fn from(buffer: RawBuffer<T>) -> Self {
        buffer.0
    }
}

#[diagnostic::do_not_recommend]
impl<T> Buffer<T> for RawBuffer<T> {}

#[diagnostic::do_not_recommend]
impl<T> BufferMut<T> for RawBuffer<T> {}

impl<T> Of<T> for RawBuffer<T> {}

impl<G, T> Holds<G> for RawBuffer<T> where dyn Takes<G>: Takes<T> {}

impl<T> Read for RawBuffer<T> {
    fn extent(&self) -> Extent<'_> {
        Extent { len: self.0.len, context: None }
    }

    fn address<'a>(&'a self, _: &'a CudaStream) -> (CUdeviceptr, Option<Guard<'a>>) {
        (self.0.ptr.0, None)
    }
}

impl<T> Write for RawBuffer<T> {
    fn address_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, Option<Guard<'a>>) {
        self.address(stream)
    }
}

/// A derive would put the same bounds on `T`, which may be the struct that holds the pointer.
macro_rules! plain_data {
    ($($Raw:ident |$raw:ident| $key:expr,)*) => {$(
        impl<T> Copy for $Raw<T> {}

        impl<T> Clone for $Raw<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Eq for $Raw<T> {}

        impl<T> PartialEq for $Raw<T> {
            fn eq(&self, other: &Self) -> bool {
                let key = |$raw: &Self| $key;
                key(self) == key(other)
            }
        }

        impl<T> Hash for $Raw<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                let $raw = self;
                $key.hash(state);
            }
        }
    )*};
}

plain_data! {
    RawPointer |raw| raw.0,
    RawSlice |raw| (raw.ptr, raw.len),
    RawBuffer |raw| raw.0,
}

impl<T> Default for RawPointer<T> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<T> Default for RawSlice<T> {
    fn default() -> Self {
        Self::NULL
    }
}

impl<T> fmt::Debug for RawPointer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

impl<T> fmt::Debug for RawSlice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}[0..{}]", self.ptr, self.len)
    }
}

impl<T> fmt::Debug for RawBuffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

// SAFETY: it is an integer, which the host never follows.
unsafe impl<T> DeviceRepr for RawPointer<T> {}
// SAFETY: as above.
unsafe impl<T> ValidAsZeroBits for RawPointer<T> {}
// SAFETY: it is two such integers.
unsafe impl<T> DeviceRepr for RawSlice<T> {}
// SAFETY: as above.
unsafe impl<T> ValidAsZeroBits for RawSlice<T> {}
