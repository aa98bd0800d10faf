//! Streams and events.

use std::time::Instant;

use super::abi::Pointer;
use super::handles::Handles;
use super::{Result, Status, context};

static STREAMS: Handles<()> = Handles::new();

/// When each was last recorded.
static EVENTS: Handles<Option<Instant>> = Handles::new();

pub(super) fn create(out: Pointer<usize>) -> Result {
    context::require()?;
    out.set(STREAMS.insert(()))
}

pub(super) fn destroy(stream: usize) -> Result {
    STREAMS.remove(stream)
}

pub(super) fn check(stream: usize) -> Result {
    // The default stream, by its three names.
    if stream <= 2 { Ok(()) } else { STREAMS.get(stream) }
}

pub(super) fn wait_for_event(stream: usize, event: usize) -> Result {
    check(stream).and(check_event(event))
}

pub(super) fn create_event(out: Pointer<usize>) -> Result {
    context::require()?;
    out.set(EVENTS.insert(None))
}

pub(super) fn destroy_event(event: usize) -> Result {
    EVENTS.remove(event).map(drop)
}

pub(super) fn check_event(event: usize) -> Result {
    EVENTS.get(event).map(drop)
}

pub(super) fn record_event(event: usize, stream: usize) -> Result {
    check(stream)?;
    EVENTS.update(event, |recorded| *recorded = Some(Instant::now()))
}

pub(super) fn elapsed_time(milliseconds: Pointer<f32>, start: usize, end: usize) -> Result {
    let (start, end) = EVENTS.get(start)?.zip(EVENTS.get(end)?).ok_or(Status::InvalidHandle)?;
    milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1000.0)
}
