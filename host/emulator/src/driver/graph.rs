//! Graphs, made by capturing streams. The order of capture satisfies every dependency, so a graph
//! is a list.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::abi::Pointer;
use super::handles::Handles;
use super::stream::{self, STREAMS};
use super::{Result, Status};

pub(super) type Work = Arc<dyn Fn() -> Result + Send + Sync>;

/// Both as they are captured and as they are instantiated.
static GRAPHS: Handles<Arc<[Work]>> = Handles::new();

pub(super) struct Capture {
    /// The stream on which it began, and must end.
    origin: usize,
    state: Mutex<State>,
}

enum State {
    Active(Vec<Work>),
    Invalidated,
    Ended,
}

impl Capture {
    pub(super) fn is_open(&self) -> bool {
        !matches!(*self.state(), State::Ended)
    }

    pub(super) fn add(&self, work: Work) -> Result {
        let State::Active(list) = &mut *self.state() else {
            return Err(Status::CaptureInvalidated);
        };
        list.push(work);
        Ok(())
    }

    /// Something was asked that a graph cannot hold.
    pub(super) fn invalidate(&self) -> Status {
        *self.state() = State::Invalidated;
        Status::CaptureUnsupported
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn begin_capture(stream: usize) -> Result {
    if stream::is_default(stream) {
        return Err(Status::CaptureUnsupported);
    }
    if stream::capture_of(stream)?.is_some() {
        return Err(Status::IllegalState);
    }
    let capture = Capture { origin: stream, state: Mutex::new(State::Active(Vec::new())) };
    STREAMS.update(stream, |joined| *joined = Some(Arc::new(capture)))
}

pub(super) fn end_capture(stream: usize, graph: Pointer<usize>) -> Result {
    let capture = stream::capture_of(stream)?
        .filter(|capture| capture.origin == stream)
        .ok_or(Status::IllegalState)?;
    let ended = std::mem::replace(&mut *capture.state(), State::Ended);
    let State::Active(list) = ended else {
        return graph.set(0).and(Err(Status::CaptureInvalidated));
    };
    graph.set(GRAPHS.insert(list.into()))
}

/// As a `CUstreamCaptureStatus`.
pub(super) fn capture_status(stream: usize, out: Pointer<u32>) -> Result {
    out.set(
        stream::capture_of(stream)?.map_or(0, |capture| {
            if matches!(*capture.state(), State::Invalidated) { 2 } else { 1 }
        }),
    )
}

pub(super) fn instantiate(out: Pointer<usize>, graph: usize) -> Result {
    out.set(GRAPHS.insert(GRAPHS.get(graph)?))
}

pub(super) fn upload(graph: usize) -> Result {
    GRAPHS.get(graph).map(drop)
}

pub(super) fn launch(graph: usize, stream: usize) -> Result {
    let list = GRAPHS.get(graph)?;
    stream::enqueue(stream, move || list.iter().try_for_each(|work| work()))
}

pub(super) fn destroy(graph: usize) -> Result {
    GRAPHS.remove(graph).map(drop)
}
