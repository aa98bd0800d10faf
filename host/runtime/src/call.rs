//! One launch, from its checks to the driver call. A generated launcher calls these methods in order.
//!
//! They are always inlined into the launcher: moving their results through memory cost more than the checks.

use std::ffi::c_void;

use cudarc::driver::{CudaStream, DeviceRepr, DriverError, result};
use zigkernel_ptx::VariableUse;

use crate::Error;
use crate::buffer::sealed::{Extent, Read, Write};
use crate::capture::is_captured;
use crate::contract::{self, Int};
use crate::guard::Guard;
use crate::kernel::{Kernel, Shape};
use crate::reload::{self, Pass};
use crate::turns::Turns;

/// A launch whose shape the device can run. The grid is empty until the shape is set.
pub struct Call<'a> {
    pub(crate) kernel: &'a Kernel,
    pub(crate) stream: &'a CudaStream,
    pub(crate) shape: Shape,
    pub(crate) cluster: [u32; 3],
    pub(crate) is_cooperative: bool,
    pub(crate) turns: &'a Turns,
    pub(crate) _pass: Pass<'a>,
}

/// A buffer in use on a stream. Dropping it tells cudarc that the work has been queued.
pub struct Lease<'a> {
    /// The address and the length, as a Zig slice has them. For a pointer the driver reads only
    /// the first, since it takes each argument's size from the kernel.
    pub(crate) slice: [u64; 2],
    _guard: Option<Guard<'a>>,
}

impl Lease<'_> {
    /// A null pointer or slice.
    pub const NULL: Self = Self { slice: [0, 0], _guard: None };

    /// Whether the lease stands for `None`.
    #[inline(always)]
    pub fn is_null(&self) -> bool {
        self.slice[0] == 0
    }

    /// The buffer's length.
    #[inline(always)]
    pub fn elements(&self) -> u64 {
        self.slice[1]
    }

    /// The address from which the driver reads the pointer or the slice argument.
    #[inline(always)]
    pub fn argument(&self) -> *mut c_void {
        by_value(&self.slice)
    }
}

/// The address from which the driver reads the argument `value`.
pub fn by_value<T: DeviceRepr>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

impl<'a> Call<'a> {
    /// The number of blocks along each axis.
    #[inline(always)]
    pub fn grid(&self) -> [u32; 3] {
        self.shape.grid
    }

    /// The number of threads in a block along each axis.
    #[inline(always)]
    pub fn block(&self) -> [u32; 3] {
        self.shape.block
    }

    /// The dynamic shared memory.
    #[inline(always)]
    pub fn shared_bytes(&self) -> u32 {
        self.shape.shared_bytes
    }

    /// Takes a buffer that the kernel only reads, once earlier writes to it are done.
    #[inline(always)]
    pub fn read(
        &self,
        buffer: &'a (impl Read + ?Sized),
        parameter: &'static str,
        align: u64,
        is_single: bool,
    ) -> Result<Lease<'a>, Error> {
        let len = self.admit(buffer.extent(), parameter, is_single)?;
        self.lease(buffer.address(self.stream), len, parameter, align)
    }

    /// Takes a buffer that the kernel may write, once earlier uses of it are done.
    #[inline(always)]
    pub fn write(
        &self,
        buffer: &'a mut (impl Read + Write + ?Sized),
        parameter: &'static str,
        align: u64,
        is_single: bool,
    ) -> Result<Lease<'a>, Error> {
        let len = self.admit(buffer.extent(), parameter, is_single)?;
        self.lease(buffer.address_mut(self.stream), len, parameter, align)
    }

    /// Checks the buffer before cudarc is asked for its address, since cudarc fails late for another context's buffer.
    #[inline(always)]
    fn admit(
        &self,
        Extent { len, context }: Extent<'_>,
        parameter: &'static str,
        is_single: bool,
    ) -> Result<u64, Error> {
        let kernel = self.kernel.symbol;
        if context.is_some_and(|context| context != self.stream.context()) {
            return Err(Error::ForeignBuffer { kernel, parameter });
        }
        if is_single && len == 0 {
            return Err(Error::EmptyBuffer { kernel, parameter });
        }
        Ok(len as u64)
    }

    #[inline(always)]
    fn lease(
        &self,
        (address, guard): (u64, Option<Guard<'a>>),
        len: u64,
        parameter: &'static str,
        align: u64,
    ) -> Result<Lease<'a>, Error> {
        // A driver gives an empty buffer the address 0, which Zig would take for null.
        let address = if len == 0 { align.max(256) } else { address };
        if !address.is_multiple_of(align) {
            return Err(Error::Misaligned {
                kernel: self.kernel.symbol,
                parameter,
                address,
                align,
            });
        }
        Ok(Lease { slice: [address, len], _guard: guard })
    }

    /// Checks one `@requires`. `holds` gets the values of `sides`, and gives `None` if it needs
    /// one that could not be computed.
    #[inline(always)]
    pub fn require<const N: usize>(
        &self,
        condition: &'static str,
        sides: [(&'static str, Int); N],
        holds: impl FnOnce([Option<i128>; N]) -> Option<bool>,
    ) -> Result<(), Error> {
        if holds(sides.map(|(_, value)| value.0)) == Some(true) {
            return Ok(());
        }
        Err(Error::BrokenContract {
            kernel: self.kernel.symbol,
            condition,
            values: contract::describe(&{ sides }),
        })
    }

    /// Checks what `@safe` implies: a thread's index along each axis fits a `u32`, an axis that the kernel
    /// does not use has only one thread, and the kernel's use of variables can be ordered.
    #[inline(always)]
    pub fn require_safe_shape(&self, uses_axis: [bool; 3]) -> Result<(), Error> {
        if self.kernel.variable_use != VariableUse::Nothing {
            refuse_capture(self.kernel.symbol, self.stream)?;
        }
        let Shape { grid, block, .. } = self.shape;
        let fits = |axis: usize| {
            u64::from(grid[axis]) * u64::from(block[axis])
                <= if uses_axis[axis] { u32::MAX.into() } else { 1 }
        };
        if fits(0) && fits(1) && fits(2) || self.shape.is_empty() {
            return Ok(());
        }
        let axis = if !fits(0) {
            0
        } else if !fits(1) {
            1
        } else {
            2
        };
        Err(unsafe_axis(
            self.kernel.symbol,
            Shape { grid, block, shared_bytes: 0 },
            axis,
            uses_axis[axis],
        ))
    }

    /// Queues the kernel, unless the grid is empty.
    ///
    /// # Safety
    ///
    /// The arguments must be those of the kernel, and it must do nothing illegal with them.
    #[inline(always)]
    pub unsafe fn launch(&self, arguments: &mut [*mut c_void]) -> Result<(), Error> {
        // This also reports what went wrong while the buffers were leased.
        self.stream.context().bind_to_thread().map_err(failure)?;
        if self.shape.is_empty() {
            return Ok(());
        }
        let Self { kernel, stream, shape, is_cooperative, .. } = *self;
        // SAFETY: the caller's promise.
        let mut launch = move || unsafe { queue(kernel, stream, shape, is_cooperative, arguments) };
        match kernel.variable_use {
            VariableUse::Nothing => launch(),
            usage => self.turns.take(usage, stream, launch).inspect_err(reload::note_error),
        }
    }
}

/// Replaying a graph is safe code, yet does not wait for other uses of the variables. A program that turns
/// cudarc's tracking off, which is `unsafe`, becomes responsible for ordering its work.
fn refuse_capture(kernel: &'static str, stream: &CudaStream) -> Result<(), Error> {
    if stream.context().is_event_tracking() && is_captured(stream).map_err(failure)? {
        return Err(Error::CapturedVariables { kernel });
    }
    Ok(())
}

#[cold]
fn unsafe_axis(kernel: &'static str, shape: Shape, axis: usize, is_used: bool) -> Error {
    let threads = u64::from(shape.grid[axis]) * u64::from(shape.block[axis]);
    if !is_used {
        return Error::UnusedAxis { kernel, axis: ['x', 'y', 'z'][axis], threads };
    }
    Error::OverLimit {
        kernel,
        quantity: ["grid.x * block.x", "grid.y * block.y", "grid.z * block.z"][axis],
        requested: threads,
        limit: "the limit for a `@safe` kernel",
        maximum: u32::MAX.into(),
    }
}

/// # Safety
///
/// As for [`Call::launch`]. The kernel and the stream must share a context, which is bound.
#[inline(always)]
unsafe fn queue(
    kernel: &Kernel,
    stream: &CudaStream,
    Shape { grid, block, shared_bytes }: Shape,
    is_cooperative: bool,
    arguments: &mut [*mut c_void],
) -> Result<(), Error> {
    let (function, stream) = (kernel.function.cu_function(), stream.cu_stream());
    let launch =
        if is_cooperative { result::launch_cooperative_kernel } else { result::launch_kernel };
    // SAFETY: the caller's promise.
    with_fault_report(|| unsafe {
        launch(function, grid.into(), block.into(), shared_bytes, stream, arguments)
    })
}

#[inline(always)]
fn with_fault_report(launch: impl FnOnce() -> Result<(), DriverError>) -> Result<(), Error> {
    #[cfg(feature = "emulator")]
    return zigkernel_emulator::catch_fault(launch).map_err(|(error, fault)| match fault {
        Some(fault) => failure(Error::Fault { report: fault.to_string() }),
        None => failure(error),
    });
    #[cfg(not(feature = "emulator"))]
    launch().map_err(failure)
}

#[cold]
fn failure(error: impl Into<Error>) -> Error {
    let error = error.into();
    reload::note_error(&error);
    error
}
