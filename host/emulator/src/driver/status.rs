//! The error codes that the emulator returns, with CUDA's numbers and names.

use std::ffi::{CStr, c_char};

use super::Result;
use super::abi::Pointer;

macro_rules! statuses {
    ($($variant:ident = $code:literal, $name:literal, $description:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Status {
            $($variant = $code,)*
        }

        fn texts(code: u32) -> Result<(&'static CStr, &'static CStr)> {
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
    IllegalState = 401, c"CUDA_ERROR_ILLEGAL_STATE", c"the stream is not in the state for this";
    NotFound = 500, c"CUDA_ERROR_NOT_FOUND", c"the module has no such symbol";
    IllegalAddress = 700, c"CUDA_ERROR_ILLEGAL_ADDRESS", c"the kernel used an illegal address";
    LaunchTimeout = 702, c"CUDA_ERROR_LAUNCH_TIMEOUT", c"the kernel did not end";
    Assert = 710, c"CUDA_ERROR_ASSERT", c"an assertion in the kernel failed";
    HardwareStackError = 714, c"CUDA_ERROR_HARDWARE_STACK_ERROR", c"the kernel's stack overflowed";
    MisalignedAddress = 716, c"CUDA_ERROR_MISALIGNED_ADDRESS", c"the kernel used a misaligned address";
    LaunchFailed = 719, c"CUDA_ERROR_LAUNCH_FAILED", c"the kernel failed";
    NotSupported = 801, c"CUDA_ERROR_NOT_SUPPORTED", c"the zigkernel emulator does not support this";
    CaptureUnsupported = 900, c"CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", c"this cannot be captured";
    CaptureInvalidated = 901, c"CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", c"an earlier error has spoilt the capture";
    CaptureIsolation = 905, c"CUDA_ERROR_STREAM_CAPTURE_ISOLATION", c"a capture cannot wait for work outside it";
    CapturedEvent = 907, c"CUDA_ERROR_CAPTURED_EVENT", c"the event was last recorded in a capture";
    Unknown = 999, c"CUDA_ERROR_UNKNOWN", c"a bug in the zigkernel emulator";
}

pub(super) fn name(code: u32, out: Pointer<*const c_char>) -> Result {
    out.set(texts(code)?.0.as_ptr())
}

pub(super) fn description(code: u32, out: Pointer<*const c_char>) -> Result {
    out.set(texts(code)?.1.as_ptr())
}
