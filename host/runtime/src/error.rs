//! Everything that can go wrong at run time.

use std::fmt;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;

/// Why a context, a module or a launch failed. `Debug` prints the message too, since `main` reports errors with it.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No NVIDIA driver is installed.
    #[error(
        "no NVIDIA driver is installed ({library} was not found)\n  help: install one, or {}",
        EMULATOR_HINT
    )]
    #[non_exhaustive]
    NoDriver {
        /// The file that was looked for.
        library: &'static str,
    },

    /// A driver is installed, but does not work.
    #[error("the NVIDIA driver does not work: {problem}\n  help: {fix}, or {}", EMULATOR_HINT)]
    #[non_exhaustive]
    BrokenDriver {
        /// How the driver failed.
        problem: String,
        /// The usual fix.
        fix: &'static str,
    },

    /// The driver has no device with this number.
    #[error("{}", no_device(*.ordinal, *.count))]
    #[non_exhaustive]
    NoDevice {
        /// The number that was asked for.
        ordinal: usize,
        /// How many devices there are.
        count: usize,
    },

    /// `ZIGKERNEL_DEVICE` has an unknown value.
    #[error("ZIGKERNEL_DEVICE is `{value}`; set it to `gpu`, `emulator` or `auto`")]
    #[non_exhaustive]
    UnknownDeviceKind {
        /// The variable's value.
        value: String,
    },

    /// The emulator was needed, but cannot be installed as the driver.
    #[error("the emulator cannot start: {reason}")]
    #[non_exhaustive]
    EmulatorUnavailable {
        /// The cause and the fix.
        reason: String,
    },

    /// A function that wraps a kernel, such as one in `zigkernel-algorithms`, rejected its arguments.
    #[error("cannot run `{function}`: {problem}\n  help: {fix}")]
    InvalidArgument {
        /// The function's name.
        function: &'static str,
        /// What is wrong with the arguments.
        problem: String,
        /// What to do.
        fix: &'static str,
    },

    /// [`profile`](crate::profile()) was called for a GPU.
    #[error(
        "only the emulator can profile, but this context is on a GPU\n  help: set ZIGKERNEL_DEVICE=emulator, and turn on zigkernel's `emulator` feature"
    )]
    ProfileOnGpu,

    /// The closure of [`profile`](crate::profile()) launched no kernel.
    #[error(
        "no kernel was launched during the profile\n  help: launch on the thread that calls `profile`, with a grid that is not empty"
    )]
    NothingProfiled,

    /// The device runs none of the architectures that the kernels were built for.
    #[error(
        "{file} is built for {built}, but this device is {device}\n  help: add \"{device}\" to `arch` under [package.metadata.zigkernel], or to the file's own `arch` if it has one"
    )]
    #[non_exhaustive]
    NoMatchingArch {
        /// The kernel file.
        file: &'static str,
        /// The architectures that the file was built for.
        built: String,
        /// The device's architecture.
        device: String,
    },

    /// The device could run the kernels, but its driver cannot read their PTX.
    #[error(
        "the {arch} PTX of {file} has version {ptx} and needs a driver for CUDA {needed}, but this one is for CUDA {installed}\n  help: update the driver, or add an older architecture to `arch`"
    )]
    #[non_exhaustive]
    DriverTooOld {
        /// The kernel file.
        file: &'static str,
        /// The architecture whose PTX has the lowest requirements.
        arch: &'static str,
        /// The version of that PTX.
        ptx: String,
        /// The first release of CUDA that reads it.
        needed: String,
        /// The release of the driver.
        installed: String,
    },

    /// The driver would not compile the PTX.
    #[error("the driver rejected the {arch} PTX of {file}: {:?}\n{}  help: {}", .cause.0, indented(.log), rejection_fix(*.cause))]
    #[non_exhaustive]
    PtxRejected {
        /// The kernel file.
        file: &'static str,
        /// The architecture of the PTX.
        arch: &'static str,
        /// The driver's error code.
        cause: DriverError,
        /// The log of the driver's JIT compiler.
        log: String,
    },

    /// The launch is larger than the device or the kernel allows.
    #[error("cannot launch `{kernel}`: {quantity} is {requested}, but {limit} is {maximum}")]
    #[non_exhaustive]
    OverLimit {
        /// The kernel's name.
        kernel: &'static str,
        /// What is too large, such as `block.z`.
        quantity: &'static str,
        /// The requested value.
        requested: u64,
        /// Which limit is exceeded.
        limit: &'static str,
        /// The largest allowed value.
        maximum: u64,
    },

    /// The launch has blocks, but they have no threads.
    #[error("cannot launch `{kernel}`: a block needs at least 1 thread along each axis")]
    #[non_exhaustive]
    EmptyBlock {
        /// The kernel's name.
        kernel: &'static str,
    },

    /// The stream does not belong to the context into which the module was loaded.
    #[error(
        "cannot launch `{kernel}` on a stream of another context; load the module into that context"
    )]
    #[non_exhaustive]
    ForeignStream {
        /// The kernel's name.
        kernel: &'static str,
    },

    /// A buffer does not belong to the stream's context.
    #[error(
        "cannot launch `{kernel}`: the buffer for `{parameter}` is of another context; copy it with `stream.clone_dtod`"
    )]
    #[non_exhaustive]
    ForeignBuffer {
        /// The kernel's name.
        kernel: &'static str,
        /// The parameter's name.
        parameter: &'static str,
    },

    /// An empty buffer was given for a pointer to one value.
    #[error("cannot launch `{kernel}`: `{parameter}` points to one value, but its buffer is empty")]
    #[non_exhaustive]
    EmptyBuffer {
        /// The kernel's name.
        kernel: &'static str,
        /// The parameter's name.
        parameter: &'static str,
    },

    /// A buffer lacks the alignment that the kernel's pointer type requires.
    #[error(
        "cannot launch `{kernel}`: `{parameter}` must be aligned to {align} bytes, but its buffer starts at {address:#x}; start the view at a multiple of {align} bytes"
    )]
    #[non_exhaustive]
    Misaligned {
        /// The kernel's name.
        kernel: &'static str,
        /// The parameter's name.
        parameter: &'static str,
        /// Where the buffer starts.
        address: u64,
        /// The required alignment, in bytes.
        align: u64,
    },

    /// A `@requires` does not hold.
    #[error("cannot launch `{kernel}`: it requires `{condition}`, but {values}")]
    #[non_exhaustive]
    BrokenContract {
        /// The kernel's name.
        kernel: &'static str,
        /// The condition that failed, as written in the contract.
        condition: &'static str,
        /// What was compared, as in "x.len is 2 and n is 3".
        values: String,
    },

    /// A `@grid`, `@block` or `@shared_bytes` gives no size for these arguments, or the launch contradicts it.
    #[error("cannot launch `{kernel}`: {problem}")]
    #[non_exhaustive]
    BadShape {
        /// The kernel's name.
        kernel: &'static str,
        /// The directive, and what it gives.
        problem: String,
    },

    /// A generic kernel is instantiated for these types and for this variant, but not for their combination.
    #[error(
        "`{kernel}` is not instantiated for {arguments}\n  help: add this combination to the list of `cuda.instantiate`"
    )]
    #[non_exhaustive]
    NoInstance {
        /// The kernel's name.
        kernel: &'static str,
        /// The types and the variant.
        arguments: &'static str,
    },

    /// A [`View`](crate::View) or a [`ViewMut`](crate::ViewMut) cannot be made.
    #[error("cannot make the view: {problem}")]
    #[non_exhaustive]
    BadView {
        /// What is wrong with the view's shape or strides.
        problem: String,
    },

    /// A view cannot be a [`TensorMap`](crate::TensorMap).
    #[error("cannot make the tensor map: {problem}")]
    #[non_exhaustive]
    BadTensorMap {
        /// What is wrong with the view's strides or start, and the fix.
        problem: String,
    },

    /// A [`Tuner`](crate::Tuner) failed.
    #[error("cannot tune with {}: {problem}", path.display())]
    #[non_exhaustive]
    Tuning {
        /// The tuner's file.
        path: std::path::PathBuf,
        /// The cause and the fix.
        problem: String,
    },

    /// A `@safe` kernel was launched along an axis that its contract does not mention.
    #[error(
        "cannot launch `{kernel}` with {threads} threads along {axis}: it is `@safe`, and no `@requires` mentions grid.{axis} or block.{axis}, so both must be 1"
    )]
    #[non_exhaustive]
    UnusedAxis {
        /// The kernel's name.
        kernel: &'static str,
        /// `y` or `z`.
        axis: char,
        /// The grid size times the block size along that axis.
        threads: u64,
    },

    /// A `@safe` kernel that uses its module's variables was launched in a capture, with cudarc's event tracking on.
    #[error(
        "cannot capture `{kernel}`: it uses the module's variables, and a graph replay would not wait for other work that uses them\n  help: call `ctx.disable_event_tracking()` before capturing, order the replays yourself, and keep the module alive"
    )]
    #[non_exhaustive]
    CapturedVariables {
        /// The kernel's name.
        kernel: &'static str,
    },

    /// A global cannot be read or written on this stream.
    #[error("cannot reach the global `{global}`: {problem}")]
    #[non_exhaustive]
    GlobalUnreachable {
        /// The global's name.
        global: &'static str,
        /// The cause and the fix.
        problem: &'static str,
    },

    /// A number is too large for a field of a packed struct.
    #[error("{value} does not fit the {bits} bits of `{field}`")]
    #[non_exhaustive]
    TooWide {
        /// The struct and the field.
        field: &'static str,
        /// The number.
        value: String,
        /// The field's width.
        bits: u32,
    },

    /// The emulator caught the kernel doing something illegal.
    #[error("{report}")]
    #[non_exhaustive]
    Fault {
        /// What the kernel did, where in the source, and in which thread.
        report: String,
    },

    /// A driver call failed.
    #[error("the CUDA driver returned {}", describe(*.0))]
    Driver(#[from] DriverError),
}

impl Error {
    /// Whether a kernel's fault has left its context unusable.
    #[cfg(any(debug_assertions, feature = "reload"))]
    pub(crate) fn is_fatal(&self) -> bool {
        matches!(self, Self::Driver(error) if is_fault(*error))
    }
}

/// Builds [`Error::NoInstance`] for generated code.
#[cold]
pub fn no_instance(kernel: &'static str, arguments: &'static str) -> Error {
    Error::NoInstance { kernel, arguments }
}

/// Whether this is a sticky error, after which `cuda.h` says that the process must be restarted.
fn is_fault(error: DriverError) -> bool {
    matches!(error.0 as u32, 226 | 700 | 702 | 710 | 714..=719 | 721)
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

const EMULATOR_HINT: &str = if cfg!(feature = "emulator") {
    "set ZIGKERNEL_DEVICE=emulator to run kernels on the CPU"
} else {
    "turn on zigkernel's `emulator` feature and set ZIGKERNEL_DEVICE=emulator to run kernels on the CPU"
};

fn no_device(ordinal: usize, count: usize) -> String {
    match count {
        0 => format!(
            "the NVIDIA driver finds no GPU\n  help: check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or {EMULATOR_HINT}"
        ),
        1 => format!("there is no device {ordinal}; the only one is device 0"),
        _ => format!("there is no device {ordinal}; choose one from 0 to {}", count - 1),
    }
}

fn indented(log: &str) -> String {
    log.lines().map(|line| format!("  {line}\n")).collect()
}

fn rejection_fix(cause: DriverError) -> &'static str {
    use CUresult::*;
    match cause.0 {
        CUDA_ERROR_UNSUPPORTED_PTX_VERSION => "update the driver, or build for an older `arch`",
        CUDA_ERROR_JIT_COMPILER_NOT_FOUND => {
            "reinstall the driver; its libnvidia-ptxjitcompiler is missing"
        }
        CUDA_ERROR_JIT_COMPILATION_DISABLED => "unset CUDA_DISABLE_PTX_JIT",
        _ => {
            "to find the Zig line, run `cargo zigkernel setup --nvidia`, then `cargo zigkernel check`"
        }
    }
}

fn describe(error: DriverError) -> String {
    let help = match error.0 {
        CUresult::CUDA_ERROR_STREAM_CAPTURE_ISOLATION => {
            "\n  help: cudarc waits for each buffer's earlier uses; call `ctx.disable_event_tracking()` before capturing"
        }
        CUresult::CUDA_ERROR_STREAM_CAPTURE_INVALIDATED => {
            "\n  help: an earlier call invalidated the capture; to capture launches, first call `ctx.disable_event_tracking()`"
        }
        _ if is_fault(error) => {
            "\n  note: on a GPU this may come from an earlier launch, and the context fails from now on\
             \n  help: ZIGKERNEL_DEVICE=emulator prints the line, and on a GPU, CUDA_LAUNCH_BLOCKING=1 finds the launch"
        }
        _ => "",
    };
    match error.error_string() {
        Ok(text) => format!("{:?}: {}{help}", error.0, text.to_string_lossy()),
        Err(_) => format!("{:?}{help}", error.0),
    }
}
