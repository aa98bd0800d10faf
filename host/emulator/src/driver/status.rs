//! The error codes that the emulator returns, with CUDA's numbers and names.

use std::ffi::CStr;

use crate::fault::Cause;

pub(super) type Result<T = ()> = std::result::Result<T, Status>;

macro_rules! statuses {
    ($($variant:ident = $code:literal, $name:literal, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Status {
            $($variant = $code,)*
        }

        /// Returns an error code's name and description.
        pub(super) fn texts(code: u32) -> Result<(&'static CStr, &'static CStr)> {
            match code {
                0 => Ok((c"CUDA_SUCCESS", c"no error")),
                $($code => Ok(($name, $description)),)*
                _ => Err(Status::InvalidValue),
            }
        }
    };
}

statuses! {
    InvalidValue = 1, c"CUDA_ERROR_INVALID_VALUE", c"an argument is not valid";
    OutOfMemory = 2, c"CUDA_ERROR_OUT_OF_MEMORY", c"out of memory";
    InvalidDevice = 101, c"CUDA_ERROR_INVALID_DEVICE", c"there is no such device";
    InvalidContext = 201, c"CUDA_ERROR_INVALID_CONTEXT", c"no valid context is current";
    InvalidPtx = 218, c"CUDA_ERROR_INVALID_PTX", c"the PTX is not valid";
    UnsupportedPtxVersion = 222, c"CUDA_ERROR_UNSUPPORTED_PTX_VERSION", c"the PTX is too new";
    FileNotFound = 301, c"CUDA_ERROR_FILE_NOT_FOUND", c"the file cannot be read";
    InvalidHandle = 400, c"CUDA_ERROR_INVALID_HANDLE", c"a handle is not valid";
    IllegalState = 401, c"CUDA_ERROR_ILLEGAL_STATE", c"the stream's state does not allow this operation";
    NotFound = 500, c"CUDA_ERROR_NOT_FOUND", c"the module has no such symbol";
    NotReady = 600, c"CUDA_ERROR_NOT_READY", c"the work has not ended yet";
    IllegalAddress = 700, c"CUDA_ERROR_ILLEGAL_ADDRESS", c"the kernel used an illegal address";
    LaunchTimeout = 702, c"CUDA_ERROR_LAUNCH_TIMEOUT", c"the kernel did not end";
    Assert = 710, c"CUDA_ERROR_ASSERT", c"an assertion in the kernel failed";
    HardwareStackError = 714, c"CUDA_ERROR_HARDWARE_STACK_ERROR", c"the kernel's stack overflowed";
    MisalignedAddress = 716, c"CUDA_ERROR_MISALIGNED_ADDRESS", c"the kernel used a misaligned address";
    InvalidAddressSpace = 717, c"CUDA_ERROR_INVALID_ADDRESS_SPACE", c"the kernel used an address in the wrong space";
    LaunchFailed = 719, c"CUDA_ERROR_LAUNCH_FAILED", c"the kernel failed";
    CooperativeLaunchTooLarge = 720, c"CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE", c"the device cannot hold all the blocks at once";
    NotPermitted = 800, c"CUDA_ERROR_NOT_PERMITTED", c"a host function on a stream cannot call the driver";
    NotSupported = 801, c"CUDA_ERROR_NOT_SUPPORTED", c"the zigkernel emulator does not support this";
    CaptureUnsupported = 900, c"CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", c"this is not allowed during a capture";
    CaptureInvalidated = 901, c"CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", c"an earlier error has invalidated the capture";
    CaptureMerge = 902, c"CUDA_ERROR_STREAM_CAPTURE_MERGE", c"this operation would merge two captures";
    CaptureUnmatched = 903, c"CUDA_ERROR_STREAM_CAPTURE_UNMATCHED", c"the capture began on another stream";
    CaptureUnjoined = 904, c"CUDA_ERROR_STREAM_CAPTURE_UNJOINED", c"a stream that the capture forked was not joined";
    CaptureIsolation = 905, c"CUDA_ERROR_STREAM_CAPTURE_ISOLATION", c"a capture cannot wait for work outside it";
    CaptureImplicit = 906, c"CUDA_ERROR_STREAM_CAPTURE_IMPLICIT", c"the default stream would have to wait for a capture";
    CapturedEvent = 907, c"CUDA_ERROR_CAPTURED_EVENT", c"the event was last recorded in a capture";
    CaptureWrongThread = 908, c"CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD", c"the capture began on another thread";
    InvalidClusterSize = 912, c"CUDA_ERROR_INVALID_CLUSTER_SIZE", c"the cluster size is not valid for the kernel or the grid";
    Unknown = 999, c"CUDA_ERROR_UNKNOWN", c"a bug in the zigkernel emulator";
}

impl Status {
    /// Returns the code that a real driver reports for the same fault.
    pub(super) fn of_fault(cause: &Cause) -> Self {
        match cause {
            Cause::OutOfBounds { .. }
            | Cause::Unmapped { .. }
            | Cause::ReadOnly { .. }
            | Cause::AfterFree { .. } => Self::IllegalAddress,
            Cause::WrongSpace { .. } => Self::InvalidAddressSpace,
            Cause::Misaligned { .. } | Cause::MisalignedMatrix { .. } => Self::MisalignedAddress,
            Cause::StackOverflow { .. } | Cause::StackLimit { .. } => Self::HardwareStackError,
            Cause::Assertion(_) => Self::Assert,
            Cause::Endless(_) | Cause::NoProgress | Cause::NoRoom(_) => Self::LaunchTimeout,
            Cause::Unsupported(_) => Self::NotSupported,
            _ => Self::LaunchFailed,
        }
    }
}
