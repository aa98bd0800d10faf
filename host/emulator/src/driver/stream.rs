//! Streams and events. Work is done at once, unless its stream is being captured.

use std::sync::Arc;
use std::time::Instant;

use super::abi::Pointer;
use super::graph::Capture;
use super::handles::Handles;
use super::{Result, Status, context};

/// The capture that each has joined, which may have ended since.
pub(super) static STREAMS: Handles<Option<Arc<Capture>>> = Handles::new();

#[derive(Clone)]
enum Recorded {
    Never,
    At(Instant),
    In(Arc<Capture>),
}

static EVENTS: Handles<Recorded> = Handles::new();

/// The default stream has three names, and can never be captured.
pub(super) fn is_default(stream: usize) -> bool {
    stream <= 2
}

pub(super) fn capture_of(stream: usize) -> Result<Option<Arc<Capture>>> {
    if is_default(stream) {
        Ok(None)
    } else {
        Ok(STREAMS.get(stream)?.filter(|capture| capture.is_open()))
    }
}

pub(super) fn enqueue(stream: usize, work: impl Fn() -> Result + Send + Sync + 'static) -> Result {
    context::require()?;
    match capture_of(stream)? {
        Some(capture) => capture.add(Arc::new(work)),
        None => work(),
    }
}

pub(super) fn create(out: Pointer<usize>) -> Result {
    context::require()?;
    out.set(STREAMS.insert(None))
}

pub(super) fn destroy(stream: usize) -> Result {
    STREAMS.remove(stream).map(drop)
}

pub(super) fn synchronize(stream: usize) -> Result {
    capture_of(stream)?.map_or(Ok(()), |capture| Err(capture.invalidate()))
}

/// `cuLaunchHostFunc`
pub(super) fn call_back(stream: usize, function: Pointer<()>, data: usize) -> Result {
    // SAFETY: the driver API gives the function this type.
    let function =
        unsafe { std::mem::transmute::<*mut (), unsafe extern "C" fn(usize)>(function.get()?) };
    enqueue(stream, move || {
        // SAFETY: the caller has asked for this call.
        unsafe { function(data) };
        Ok(())
    })
}

pub(super) fn wait_for_event(stream: usize, event: usize) -> Result {
    match (capture_of(stream)?, EVENTS.get(event)?) {
        // This is how a capture spreads to other streams.
        (None, Recorded::In(capture)) if capture.is_open() => {
            STREAMS.update(stream, |joined| *joined = Some(capture))
        }
        (Some(capture), Recorded::At(_)) => {
            capture.invalidate();
            Err(Status::CaptureIsolation)
        }
        _ => Ok(()),
    }
}

pub(super) fn create_event(out: Pointer<usize>) -> Result {
    context::require()?;
    out.set(EVENTS.insert(Recorded::Never))
}

pub(super) fn destroy_event(event: usize) -> Result {
    EVENTS.remove(event).map(drop)
}

pub(super) fn synchronize_event(event: usize) -> Result {
    match EVENTS.get(event)? {
        Recorded::In(capture) if capture.is_open() => Err(Status::CapturedEvent),
        _ => Ok(()),
    }
}

pub(super) fn record_event(event: usize, stream: usize) -> Result {
    let now = capture_of(stream)?.map_or_else(|| Recorded::At(Instant::now()), Recorded::In);
    EVENTS.update(event, |recorded| *recorded = now)
}

pub(super) fn elapsed_time(milliseconds: Pointer<f32>, start: usize, end: usize) -> Result {
    let (Recorded::At(start), Recorded::At(end)) = (EVENTS.get(start)?, EVENTS.get(end)?) else {
        return Err(Status::InvalidHandle);
    };
    milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1000.0)
}
