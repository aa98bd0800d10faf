//! Helpers that avoid disturbing stream captures.

use cudarc::driver::sys::{self, CUresult, CUstreamCaptureMode, CUstreamCaptureStatus};
use cudarc::driver::{CudaStream, DriverError};

pub(crate) fn is_captured(stream: &CudaStream) -> Result<bool, DriverError> {
    Ok(stream.capture_status()? != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
}

pub(crate) fn is_capture_error(error: DriverError) -> bool {
    matches!(
        error.0,
        CUresult::CUDA_ERROR_STREAM_CAPTURE_ISOLATION
            | CUresult::CUDA_ERROR_STREAM_CAPTURE_INVALIDATED
    )
}

/// Runs `calls` in a mode that ignores captures. Otherwise a capture on any thread would forbid `calls` to
/// wait or to query an event, and the attempt would invalidate the capture.
pub(crate) fn ignoring_captures<R>(calls: impl FnOnce() -> R) -> Result<R, DriverError> {
    let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
    // SAFETY: it only exchanges the thread's mode.
    let mut exchange = || unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) }.result();
    exchange()?;
    let result = calls();
    exchange().map(|()| result)
}
