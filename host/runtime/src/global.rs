//! Host access to a kernel file's variables.

use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use cudarc::driver::{CudaStream, DeviceRepr, result};
use zigkernel_ptx::VariableUse;

use crate::Error;
use crate::capture::is_captured;
use crate::module::Loaded;
use crate::reload::Pass;
use crate::turns::Source;

/// An `export var` or a variable in constant memory, as returned by `module.globals().name()`.
///
/// `get` and `set` are ordered on the stream that they are given. They also wait for earlier launches, on
/// any stream, that use the module's variables.
pub struct Global<'a, T> {
    pub(crate) module: &'a Loaded,
    pub(crate) index: usize,
    pub(crate) value: PhantomData<fn(T) -> T>,
}

impl<T: DeviceRepr + Copy> Global<'_, T> {
    /// Waits for the work queued on `stream`, then returns the variable's value.
    ///
    /// # Errors
    ///
    /// If the stream is of another context or is being captured, or the driver fails.
    pub fn get(&self, stream: &CudaStream) -> Result<T, Error> {
        let mut value = [MaybeUninit::<T>::uninit()];
        let (address, pass) = self.address(stream)?;
        let queued = self.module.turns().take(VariableUse::Reads, stream, || {
            // SAFETY: the variable holds a `T`, and `value` is not touched until the copy has ended.
            unsafe { result::memcpy_dtoh_async(&mut value, address, stream.cu_stream()) }
        });
        // A reload may go ahead during the wait.
        drop(pass);
        // SAFETY: the stream is alive. cudarc's own method may return an older error without waiting.
        queued.and(unsafe { result::stream::synchronize(stream.cu_stream()) })?;
        // SAFETY: the copy has filled it, and a generated type is valid for any bytes.
        Ok(unsafe { value[0].assume_init() })
    }

    /// Queues a write of `value`, which later launches see and earlier ones do not.
    ///
    /// # Errors
    ///
    /// If the stream is of another context or is being captured, or the driver fails.
    pub fn set(&self, stream: &CudaStream, value: impl Borrow<T>) -> Result<(), Error> {
        let (address, _pass) = self.address(stream)?;
        // SAFETY: any value can be read as bytes that may be uninitialised.
        let bytes = unsafe {
            std::slice::from_raw_parts(std::ptr::from_ref(value.borrow()).cast(), size_of::<T>())
        };
        let (source, turns) = (Source::from(bytes), self.module.turns());
        let queued = turns.take(VariableUse::Writes, stream, || {
            // SAFETY: the variable holds a `T`, and the source is kept until the copy has ended.
            unsafe { result::memcpy_htod_async(address, &source, stream.cu_stream()) }
        });
        Ok(queued.and(turns.keep(source, stream))?)
    }

    fn address<'a>(&'a self, stream: &'a CudaStream) -> Result<(u64, Pass<'a>), Error> {
        let refuse = |problem| Err(Error::GlobalUnreachable { global: self.name(), problem });
        if stream.context() != self.module.context() {
            return refuse(
                "the stream is of another context; use a stream of the module's context",
            );
        }
        // A graph would keep the host's address, and copy from or to it at each replay.
        if is_captured(stream)? {
            return refuse(
                "the stream is being captured; access the global before the capture, or between replays",
            );
        }
        let (instance, pass) = self.module.enter(stream);
        Ok((instance.globals[self.index].0, pass))
    }
}

impl<T> Global<'_, T> {
    fn name(&self) -> &'static str {
        self.module.code().globals[self.index]
    }
}

impl<T> Copy for Global<'_, T> {}

impl<T> Clone for Global<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for Global<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` of {:?}", self.name(), self.module)
    }
}
