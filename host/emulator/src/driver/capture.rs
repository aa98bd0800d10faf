//! Stream capture: a capture in progress, and the calls that it forbids.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use super::abi::Pointer;
use super::graph_memory::GraphMemory;
use super::status::{Result, Status};
use crate::check::Stamp;
use crate::lock::lock;

/// `CUstreamCaptureMode`
#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Global,
    ThreadLocal,
    Relaxed,
}

impl Mode {
    fn from_number(number: u32) -> Result<Self> {
        [Self::Global, Self::ThreadLocal, Self::Relaxed]
            .get(number as usize)
            .copied()
            .ok_or(Status::InvalidValue)
    }
}

static OPEN: Mutex<Vec<Arc<Capture>>> = Mutex::new(Vec::new());

thread_local! {
    static THREAD_MODE: Cell<Mode> = const { Cell::new(Mode::Global) };
}

/// One operation on a stream. A graph replays it at each launch.
pub(super) type Work = Arc<dyn Fn(&Stamp) -> Result + Send + Sync>;

/// Capture order satisfies every dependency, so a graph is just a list.
#[derive(Default)]
pub(super) struct Graph {
    pub(super) work: Vec<Work>,
    /// The memory that the graph allocates and does not free.
    pub(super) allocations: Vec<Arc<GraphMemory>>,
}

struct Capture {
    mode: Mode,
    thread: ThreadId,
    state: Mutex<State>,
}

enum State {
    /// `leaves` indexes the work in `graph` that nothing depends on yet.
    Active {
        graph: Graph,
        leaves: BTreeSet<usize>,
    },
    Invalidated,
    Ended,
}

/// The position of one stream or event within a capture.
#[derive(Clone)]
pub(super) struct Branch {
    capture: Arc<Capture>,
    /// The indices of the work that the next captured work will depend on.
    tips: BTreeSet<usize>,
    /// Whether the capture began on this stream.
    is_origin: bool,
}

impl Branch {
    pub(super) fn begin(mode: u32) -> Result<Self> {
        let state = Mutex::new(State::Active { graph: Graph::default(), leaves: BTreeSet::new() });
        let capture = Arc::new(Capture {
            mode: Mode::from_number(mode)?,
            thread: thread::current().id(),
            state,
        });
        lock(&OPEN).push(Arc::clone(&capture));
        Ok(Self { capture, tips: BTreeSet::new(), is_origin: true })
    }

    pub(super) fn fork(&self) -> Self {
        Self { is_origin: false, ..self.clone() }
    }

    pub(super) fn join(&mut self, other: &Self) -> Result {
        if !Arc::ptr_eq(&self.capture, &other.capture) {
            other.invalidate(Status::CaptureMerge);
            return Err(self.invalidate(Status::CaptureMerge));
        }
        self.tips.extend(&other.tips);
        self.edit(|_| ())
    }

    pub(super) fn add(&mut self, work: Work) -> Result {
        let State::Active { graph, leaves } = &mut *lock(&self.capture.state) else {
            return Err(Status::CaptureInvalidated);
        };
        leaves.retain(|leaf| !self.tips.contains(leaf));
        leaves.insert(graph.work.len());
        self.tips = BTreeSet::from([graph.work.len()]);
        graph.work.push(work);
        Ok(())
    }

    pub(super) fn edit(&self, change: impl FnOnce(&mut Graph)) -> Result {
        let State::Active { graph, .. } = &mut *lock(&self.capture.state) else {
            return Err(Status::CaptureInvalidated);
        };
        change(graph);
        Ok(())
    }

    pub(super) fn is_open(&self) -> bool {
        !matches!(*lock(&self.capture.state), State::Ended)
    }

    /// Invalidates the capture, after an operation that cannot be captured. Returns `reason`.
    pub(super) fn invalidate(&self, reason: Status) -> Status {
        self.capture.invalidate();
        reason
    }

    /// Call this when the branch's stream is destroyed. Ends the capture if it began on that
    /// stream.
    pub(super) fn abandon(&self) {
        if self.is_origin {
            _ = self.end();
        }
    }

    pub(super) fn end(&self) -> Result<Graph> {
        let capture = &self.capture;
        if !self.is_origin {
            return Err(self.invalidate(Status::CaptureUnmatched));
        }
        lock(&OPEN).retain(|open| !Arc::ptr_eq(open, capture));
        let state = std::mem::replace(&mut *lock(&capture.state), State::Ended);
        match state {
            _ if capture.mode != Mode::Relaxed && capture.thread != thread::current().id() => {
                Err(Status::CaptureWrongThread)
            }
            State::Active { graph, leaves } if leaves.is_subset(&self.tips) => Ok(graph),
            State::Active { .. } => Err(Status::CaptureUnjoined),
            _ => Err(Status::CaptureInvalidated),
        }
    }
}

impl Capture {
    fn invalidate(&self) {
        let mut state = lock(&self.state);
        if !matches!(*state, State::Ended) {
            *state = State::Invalidated;
        }
    }
}

/// Invalidates any capture that forbids the current call, and then fails. For the calls that
/// `cuda.h` describes as potentially unsafe: those that wait, or that act outside any stream.
pub(super) fn forbid_unsafe_call() -> Result {
    let mut outcome = Ok(());
    for capture in lock(&OPEN).iter() {
        let is_own = capture.thread == thread::current().id();
        let forbids = match (THREAD_MODE.get(), capture.mode) {
            (Mode::Relaxed, _) | (_, Mode::Relaxed) => false,
            (Mode::Global, Mode::Global) => true,
            _ => is_own,
        };
        if forbids {
            capture.invalidate();
            outcome = Err(Status::CaptureUnsupported);
        }
    }
    outcome
}

pub(super) fn exchange_mode(mode: Pointer<u32>) -> Result {
    let new = Mode::from_number(mode.read()?)?;
    mode.set(THREAD_MODE.replace(new) as u32)
}
