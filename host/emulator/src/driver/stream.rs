//! Streams: how work gets into a queue, or into a capture.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::abi::Pointer;
use super::capture::{Branch, forbid_unsafe_call};
use super::context::{Context, Timeline};
use super::handles::Handles;
use super::queue::Mark;
use super::status::{Result, Status};
use crate::check::Stamp;
use crate::fault::printing_faults;
use crate::lock::lock;
use crate::profile::Recorders;
use crate::settings;

/// The special handles, which refer to a stream of the current context.
pub(super) const DEFAULT: usize = 0;
const LEGACY: usize = 1;
const PER_THREAD: usize = 2;

const NON_BLOCKING: u32 = 1;

#[derive(Clone)]
pub(super) struct Stream {
    pub(super) context: Arc<Context>,
    pub(super) timeline: Arc<Timeline>,
}

static STREAMS: Handles<Stream> = Handles::new();

thread_local! {
    /// This thread's per-thread default streams, one for each context.
    static OWN_STREAMS: RefCell<Vec<Stream>> = const { RefCell::new(Vec::new()) };
    static IS_CALLING_BACK: Cell<bool> = const { Cell::new(false) };
}

impl Stream {
    pub(super) fn get(handle: usize) -> Result<Self> {
        match handle {
            DEFAULT | LEGACY => {
                let context = Context::current()?;
                Ok(Self { timeline: Arc::clone(&context.default_timeline), context })
            }
            PER_THREAD => Context::current().map(Self::of_this_thread),
            _ => STREAMS.get(handle).and_then(|stream| stream.context.check().map(|()| stream)),
        }
    }

    fn new(context: Arc<Context>, is_blocking: bool) -> Self {
        Self { timeline: context.new_timeline(is_blocking), context }
    }

    fn of_this_thread(context: Arc<Context>) -> Self {
        let find_or_add = |streams: &RefCell<Vec<Self>>| {
            let mut streams = streams.borrow_mut();
            let found =
                streams.iter().find(|stream| Arc::ptr_eq(&stream.context, &context)).cloned();
            found.unwrap_or_else(|| {
                let stream = Self::new(Arc::clone(&context), true);
                streams.push(stream.clone());
                stream
            })
        };
        // An exiting thread may still free buffers after its thread-locals are destroyed.
        OWN_STREAMS.try_with(find_or_add).unwrap_or_else(|_| Self::new(context, true))
    }

    pub(super) fn is_legacy(&self) -> bool {
        Arc::ptr_eq(&self.timeline, &self.context.default_timeline)
    }

    /// Returns the timelines of the streams that this one implicitly synchronises with.
    pub(super) fn neighbours(&self) -> Vec<Arc<Timeline>> {
        match (self.is_legacy(), self.timeline.is_blocking) {
            (true, _) => self.context.timelines_where(|timeline| timeline.is_blocking),
            (false, true) => vec![Arc::clone(&self.context.default_timeline)],
            (false, false) => Vec::new(),
        }
    }

    /// Returns a mark for everything that new work on this stream must wait for. The stream must
    /// not be capturing.
    pub(super) fn mark(&self) -> Result<Mark> {
        for neighbour in self.neighbours() {
            if let Some(branch) = neighbour.capture() {
                return Err(branch.invalidate(Status::CaptureImplicit));
            }
            self.timeline.queue.follow(neighbour.queue.mark());
        }
        Ok(self.timeline.queue.mark())
    }

    /// Calls `change` if the stream is being captured.
    pub(super) fn in_capture<R>(&self, change: impl FnOnce(&mut Branch) -> R) -> Option<R> {
        lock(&self.timeline.branch).as_mut().filter(|branch| branch.is_open()).map(change)
    }

    /// Queues `work`. Unless it is deferred or captured, it runs before this returns, and its error
    /// is returned.
    pub(super) fn enqueue(
        &self,
        work: impl Fn(&Stamp) -> Result + Send + Sync + 'static,
    ) -> Result {
        let work = Arc::new(work);
        if let Some(outcome) = self.in_capture(|branch| branch.add(work.clone())) {
            return outcome;
        }
        self.mark()?;
        let stamp = if settings::get().checks.race {
            self.timeline.queue.stamp()
        } else {
            Stamp::default()
        };
        let work = move || work(&stamp);
        if !settings::get().defers {
            return self.timeline.queue.run(work);
        }
        // Profile the work for the thread that queued it, not the one that later runs it.
        let (context, recorders) = (Arc::clone(&self.context), Recorders::current());
        self.timeline.queue.defer(move || {
            if let Err(fault) =
                context.check().and_then(|()| recorders.during(|| printing_faults(work)))
            {
                context.fault.get_or_init(|| fault);
            }
        });
        Ok(())
    }

    /// Waits for the stream's work. The stream must not be capturing.
    pub(super) fn wait(&self) -> Result {
        self.mark()?.wait();
        self.context.check()
    }

    /// For operations that cannot be captured: if the stream is capturing, invalidates the capture
    /// and fails.
    pub(super) fn refuse_capture(&self) -> Result {
        self.in_capture(|branch| Err(branch.invalidate(Status::CaptureUnsupported)))
            .unwrap_or(Ok(()))
    }
}

pub(super) fn create(out: Pointer<usize>, flags: u32) -> Result {
    if flags > NON_BLOCKING {
        return Err(Status::InvalidValue);
    }
    out.set(STREAMS.insert(Stream::new(Context::current()?, flags != NON_BLOCKING)))
}

/// The stream's queued work still runs, but a capture that began on the stream is discarded.
pub(super) fn destroy(stream: usize) -> Result {
    STREAMS.remove(stream)?.in_capture(|branch| branch.abandon());
    Ok(())
}

pub(super) fn synchronize(stream: usize) -> Result {
    let stream = Stream::get(stream)?;
    stream.refuse_capture().and_then(|()| forbid_unsafe_call())?;
    stream.wait()
}

pub(super) fn query(stream: usize) -> Result {
    let stream = Stream::get(stream)?;
    stream.refuse_capture().and_then(|()| forbid_unsafe_call())?;
    poll(&stream.mark()?, &stream.context)
}

pub(super) fn poll(mark: &Mark, context: &Context) -> Result {
    let has_ended = mark.poll(settings::get().defers);
    context.check()?;
    if has_ended { Ok(()) } else { Err(Status::NotReady) }
}

/// `cuLaunchHostFunc`
pub(super) fn call_back(stream: usize, function: Pointer<()>, data: usize) -> Result {
    // SAFETY: the driver API gives the function this type.
    let function =
        unsafe { std::mem::transmute::<*mut (), unsafe extern "C" fn(usize)>(function.get()?) };
    Stream::get(stream)?.enqueue(move |_| {
        IS_CALLING_BACK.set(true);
        // SAFETY: the caller has asked for this call.
        unsafe { function(data) };
        IS_CALLING_BACK.set(false);
        Ok(())
    })
}

/// Whether this thread is inside a `cuLaunchHostFunc` callback, which may not call the driver.
pub(super) fn is_calling_back() -> bool {
    IS_CALLING_BACK.get()
}
