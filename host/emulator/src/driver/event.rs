//! Events.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::abi::Pointer;
use super::capture::{Branch, forbid_unsafe_call};
use super::context::Context;
use super::handles::Handles;
use super::queue::Mark;
use super::status::{Result, Status};
use super::stream::{self, Stream};
use crate::lock::lock;

const DISABLE_TIMING: u32 = 2;
const INTERPROCESS: u32 = 4;

#[derive(Clone)]
struct Event {
    context: Arc<Context>,
    is_timed: bool,
    recorded: Recorded,
}

#[derive(Clone)]
enum Recorded {
    Never,
    /// Recorded on a stream. If the event is timed, the cell gets the time at which the mark is
    /// reached.
    At(Mark, Arc<OnceLock<Instant>>),
    In(Branch),
}

static EVENTS: Handles<Event> = Handles::new();

impl Event {
    /// Returns the work that the host must wait for, or `None` if the event was never recorded.
    fn mark(&self) -> Result<Option<&Mark>> {
        self.context.check()?;
        match &self.recorded {
            Recorded::Never => Ok(None),
            Recorded::At(mark, _) => Ok(Some(mark)),
            Recorded::In(branch) => Err(branch.invalidate(Status::CapturedEvent)),
        }
    }

    fn time(&self) -> Result<Instant> {
        self.mark()?;
        match &self.recorded {
            Recorded::At(_, time) if self.is_timed => time.get().copied().ok_or(Status::NotReady),
            _ => Err(Status::InvalidHandle),
        }
    }
}

pub(super) fn create(out: Pointer<usize>, flags: u32) -> Result {
    let is_timed = flags & DISABLE_TIMING == 0;
    if flags >= 2 * INTERPROCESS || flags & INTERPROCESS != 0 && is_timed {
        return Err(Status::InvalidValue);
    }
    out.set(EVENTS.insert(Event {
        context: Context::current()?,
        is_timed,
        recorded: Recorded::Never,
    }))
}

pub(super) fn destroy(event: usize) -> Result {
    EVENTS.remove(event).map(drop)
}

pub(super) fn record(handle: usize, stream: usize) -> Result {
    let (event, stream) = (EVENTS.get(handle)?, Stream::get(stream)?);
    if !Arc::ptr_eq(&event.context, &stream.context) {
        return Err(Status::InvalidHandle);
    }
    let recorded = if let Some(branch) = stream.timeline.capture() {
        // Fail if the capture has been invalidated.
        branch.edit(|_| ())?;
        Recorded::In(branch.fork())
    } else {
        let time = Arc::new(OnceLock::new());
        if event.is_timed {
            let time = Arc::clone(&time);
            stream.enqueue(move |_| {
                time.get_or_init(Instant::now);
                Ok(())
            })?;
        }
        Recorded::At(stream.mark()?, time)
    };
    EVENTS.update(handle, |event| event.recorded = recorded)
}

/// `cuStreamWaitEvent`
pub(super) fn follow(stream: usize, event: usize, flags: u32) -> Result {
    let (stream, recorded) = (Stream::get(stream)?, EVENTS.get(event)?.recorded);
    let is_captured = stream.timeline.capture().is_some();
    match recorded {
        _ if flags != 0 => {
            Err(if is_captured { Status::NotSupported } else { Status::InvalidValue })
        }
        Recorded::Never => Ok(()),
        Recorded::At(mark, _) => {
            let refusal =
                stream.in_capture(|branch| Err(branch.invalidate(Status::CaptureIsolation)));
            refusal.unwrap_or_else(|| stream.mark().map(|_| stream.timeline.queue.follow(mark)))
        }
        Recorded::In(other) if !other.is_open() => Err(Status::InvalidValue),
        Recorded::In(other) if stream.is_legacy() => Err(other.invalidate(Status::CaptureImplicit)),
        // This is how a capture forks to other streams, and how they rejoin it.
        Recorded::In(other) => {
            stream.in_capture(|branch| branch.join(&other)).unwrap_or_else(|| {
                *lock(&stream.timeline.branch) = Some(other);
                Ok(())
            })
        }
    }
}

pub(super) fn synchronize(event: usize) -> Result {
    let event = EVENTS.get(event)?;
    let mark = event.mark()?;
    forbid_unsafe_call()?;
    if let Some(mark) = mark {
        mark.wait();
    }
    event.context.check()
}

pub(super) fn query(event: usize) -> Result {
    let event = EVENTS.get(event)?;
    let mark = event.mark()?;
    forbid_unsafe_call()?;
    mark.map_or(Ok(()), |mark| stream::poll(mark, &event.context))
}

pub(super) fn elapsed_time(milliseconds: Pointer<f32>, start: usize, end: usize) -> Result {
    let (start, end) = (EVENTS.get(start)?.time()?, EVENTS.get(end)?.time()?);
    milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1000.0)
}
