//! Contexts, and each thread's current context. All contexts share one address space.

use std::cell::Cell;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use zigkernel_ptx::Arch;

use super::abi::Pointer;
use super::capture::{Branch, forbid_unsafe_call};
use super::device;
use super::handles::Handles;
use super::queue::Queue;
use super::status::{Result, Status};
use crate::device::MAX_STACK;
use crate::lock::lock;
use crate::settings;

pub(super) struct Context {
    pub(super) device: Arch,
    /// The timeline of the legacy default stream.
    pub(super) default_timeline: Arc<Timeline>,
    /// The timelines of the other streams, kept while the stream exists or has pending work.
    timelines: Mutex<Vec<Arc<Timeline>>>,
    /// The sticky error from deferred work. As on a GPU, every later call returns it.
    pub(super) fault: OnceLock<Status>,
    /// Indexed by `CUlimit`. Only the first, the stack size, has any effect.
    limits: Mutex<[usize; 7]>,
    cache_config: Mutex<u32>,
}

/// Where a stream's work goes: its queue, or a capture in progress.
#[derive(Default)]
pub(super) struct Timeline {
    pub(super) queue: Arc<Queue>,
    /// Whether the stream implicitly synchronises with the legacy default stream.
    pub(super) is_blocking: bool,
    /// The stream's branch of a capture. That capture may have ended since.
    pub(super) branch: Mutex<Option<Branch>>,
}

impl Timeline {
    pub(super) fn capture(&self) -> Option<Branch> {
        lock(&self.branch).clone().filter(Branch::is_open)
    }
}

static CONTEXTS: Handles<Arc<Context>> = Handles::new();
static PRIMARY: LazyLock<Vec<usize>> =
    LazyLock::new(|| settings::get().devices.iter().copied().map(new).collect());

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

fn new(device: Arch) -> usize {
    CONTEXTS.insert(Arc::new(Context {
        device,
        default_timeline: Arc::default(),
        timelines: Mutex::default(),
        fault: OnceLock::new(),
        limits: Mutex::new([1024, 1 << 20, 8 << 20, 2, 2048, 64, 0]),
        cache_config: Mutex::new(0),
    }))
}

impl Context {
    /// Returns the thread's current context. Like a real driver, fails if the thread has not bound
    /// one.
    pub(super) fn current() -> Result<Arc<Self>> {
        let context = CONTEXTS.get(CURRENT.get()).or(Err(Status::InvalidContext))?;
        context.check().map(|()| context)
    }

    pub(super) fn check(&self) -> Result {
        self.fault.get().map_or(Ok(()), |&fault| Err(fault))
    }

    pub(super) fn stack_limit(&self) -> u32 {
        lock(&self.limits)[0] as u32
    }

    pub(super) fn new_timeline(&self, is_blocking: bool) -> Arc<Timeline> {
        let timeline = Arc::new(Timeline { is_blocking, ..Timeline::default() });
        let mut timelines = lock(&self.timelines);
        timelines.retain(|old| Arc::strong_count(old) > 1 || !old.queue.mark().is_reached());
        timelines.push(Arc::clone(&timeline));
        timeline
    }

    pub(super) fn timelines_where(
        &self,
        is_wanted: impl Fn(&Timeline) -> bool,
    ) -> Vec<Arc<Timeline>> {
        lock(&self.timelines).iter().filter(|timeline| is_wanted(timeline)).cloned().collect()
    }

    /// Waits for all work on this context's streams. Deferred work runs from the newest stream to
    /// the oldest, the order most likely to expose a missing wait between streams.
    pub(super) fn drain(&self) -> Result {
        for timeline in self.timelines_where(|_| true).iter().rev().chain([&self.default_timeline])
        {
            timeline.queue.mark().wait();
        }
        self.check()
    }
}

pub(super) fn retain_primary(out: Pointer<usize>, ordinal: i32) -> Result {
    device::check(ordinal)?;
    out.set(PRIMARY[ordinal as usize])
}

pub(super) fn create(out: Pointer<usize>, ordinal: i32) -> Result {
    CURRENT.set(new(device::arch(ordinal)?));
    out.set(CURRENT.get())
}

pub(super) fn destroy(context: usize) -> Result {
    if CURRENT.get() == context {
        CURRENT.set(0);
    }
    // Ignore any sticky error: destroying the context is how a program recovers from one.
    _ = CONTEXTS.remove(context)?.drain();
    Ok(())
}

pub(super) fn get_current(out: Pointer<usize>) -> Result {
    out.set(CURRENT.get())
}

pub(super) fn set_current(context: usize) -> Result {
    (context == 0 || CONTEXTS.get(context).is_ok())
        .then(|| CURRENT.set(context))
        .ok_or(Status::InvalidContext)
}

pub(super) fn require() -> Result {
    Context::current().map(drop)
}

pub(super) fn synchronize() -> Result {
    let context = Context::current()?;
    let mut outcome = forbid_unsafe_call();
    for branch in context.timelines_where(|_| true).iter().filter_map(|timeline| timeline.capture())
    {
        outcome = Err(branch.invalidate(Status::CaptureUnsupported));
    }
    outcome.and_then(|()| context.drain())
}

pub(super) fn limit(out: Pointer<usize>, limit: u32) -> Result {
    let limits = *lock(&Context::current()?.limits);
    out.set(*limits.get(limit as usize).ok_or(Status::InvalidValue)?)
}

pub(super) fn set_limit(limit: u32, value: usize) -> Result {
    let context = Context::current()?;
    if limit == 0 && value > MAX_STACK as usize {
        return Err(Status::InvalidValue);
    }
    *lock(&context.limits).get_mut(limit as usize).ok_or(Status::InvalidValue)? = value;
    Ok(())
}

pub(super) fn cache_config(out: Pointer<u32>) -> Result {
    let context = Context::current()?;
    out.set(*lock(&context.cache_config))
}

pub(super) fn set_cache_config(config: u32) -> Result {
    *lock(&Context::current()?.cache_config) = config;
    Ok(())
}

pub(super) fn priority_range(least: Pointer<i32>, greatest: Pointer<i32>) -> Result {
    least.offer(0);
    greatest.offer(0);
    require()
}
