//! Replaces a module's code while other threads launch it.
//!
//! The old code stays loaded for as long as the module, since work in flight and captured graphs still run
//! it. Its globals are copied once the work that may write them has ended, and launches wait meanwhile. The
//! swap waits for events, since synchronising the context would invalidate another thread's capture.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use cudarc::driver::{CudaEvent, CudaStream, DriverError, result};

use super::gate::{Gate, Inside};
use crate::capture::is_captured;
use crate::module::{Instance, Shared};

/// `CU_STREAM_PER_THREAD`, the only handle that means a different stream in each thread.
const PER_THREAD: usize = 2;

/// The last use of the module on each stream.
type InFlight = HashMap<(usize, Option<ThreadId>), CudaEvent>;

/// A module's part in reloading; empty outside `watch`.
pub(crate) struct Reloader(Option<Box<Live>>);

#[derive(Default)]
struct Live {
    gate: Gate,
    newer: Chain,
    /// Whether the newest code has yet to be used.
    is_fresh: AtomicBool,
    /// Whether a graph has captured the newest code, which has globals.
    is_captured: AtomicBool,
    in_flight: Mutex<InFlight>,
}

/// A list that only grows, so that a reference into it lasts as long as the module.
#[derive(Default)]
struct Chain(OnceLock<Box<(Instance, Chain)>>);

/// Blocks a swap while work is being queued on a stream. Boxed so that outside `watch` it is just a null pointer.
pub(crate) type Pass<'a> = Option<Box<Held<'a>>>;

pub(crate) struct Held<'a> {
    live: &'a Live,
    /// `None` if there are no globals, and so nothing to wait for.
    stream: Option<&'a CudaStream>,
    _gate: Inside<'a>,
}

impl Reloader {
    pub(crate) fn new() -> Self {
        Self(super::MAILBOX.as_ref().map(|_| Box::default()))
    }

    /// The newest code, for work on `stream`.
    #[inline(always)]
    pub(crate) fn enter<'a>(
        &'a self,
        first: &'a Instance,
        stream: &'a CudaStream,
    ) -> (&'a Instance, Pass<'a>) {
        match &self.0 {
            None => (first, None),
            Some(live) => live.enter(first, stream),
        }
    }

    pub(super) fn append(&self, first: &Instance, instance: Instance) {
        if let Some(live) = &self.0 {
            live.end(first).1.0.get_or_init(|| Box::new((instance, Chain::default())));
            live.is_fresh.store(true, Relaxed);
        }
    }
}

impl Live {
    #[cold]
    fn enter<'a>(
        &'a self,
        first: &'a Instance,
        stream: &'a CudaStream,
    ) -> (&'a Instance, Pass<'a>) {
        let _gate = self.gate.enter();
        if self.is_fresh.swap(false, Relaxed) {
            super::MAILBOX.iter().for_each(|mailbox| mailbox.note_use());
        }
        let stream = (!first.globals.is_empty()).then_some(stream);
        (self.end(first).0, Some(Box::new(Held { live: self, stream, _gate })))
    }

    fn end<'a>(&'a self, first: &'a Instance) -> (&'a Instance, &'a Chain) {
        let mut last = (first, &self.newer);
        while let Some(link) = last.1.0.get() {
            last = (&link.0, &link.1);
        }
        last
    }

    fn in_flight(&self) -> MutexGuard<'_, InFlight> {
        self.in_flight.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_use(&self, stream: &CudaStream) -> Result<(), DriverError> {
        if is_captured(stream)? {
            self.is_captured.store(true, Relaxed);
            return Ok(());
        }
        let handle = stream.cu_stream().addr();
        match self
            .in_flight()
            .entry((handle, (handle == PER_THREAD).then(|| thread::current().id())))
        {
            Entry::Occupied(event) => event.get().record(stream),
            Entry::Vacant(slot) => stream.record_event(None).map(|event| _ = slot.insert(event)),
        }
    }

    /// Whether all work in flight ends within `patience`.
    fn drains(&self, patience: Duration) -> Result<bool, DriverError> {
        let (mut in_flight, start) = (self.in_flight(), Instant::now());
        for event in in_flight.values() {
            while !event.try_is_complete()? {
                if start.elapsed() > patience {
                    return Ok(false);
                }
                thread::sleep(Duration::from_micros(200));
            }
        }
        in_flight.clear();
        Ok(true)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        if let Some(stream) = self.stream {
            stream.context().record_err(self.live.note_use(stream));
        }
    }
}

impl Drop for Chain {
    /// Drops iteratively, since recursion over a long list would overflow the stack.
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next {
            next = link.1.0.take();
        }
    }
}

pub(super) fn swap(module: &Shared, new: Instance) -> Result<(), DriverError> {
    let Some(live) = &module.reloader.0 else { return Ok(()) };
    if new.globals.is_empty() {
        module.reloader.append(&module.first, new);
        return Ok(());
    }
    module.context.bind_to_thread()?;
    let mut patience = Duration::from_millis(50);
    let _closed = loop {
        if let Some(closed) = live.gate.close(patience)
            && live.drains(patience)?
        {
            break closed;
        }
        thread::sleep(patience);
        patience *= 2;
    };
    if live.is_captured.swap(false, Relaxed) {
        eprintln!(
            "zigkernel: a captured graph keeps the old code of {}, and globals that `get` and `set` no longer reach",
            module.code.file
        );
    }
    copy_globals(live.end(&module.first).0, &new)?;
    module.reloader.append(&module.first, new);
    Ok(())
}

fn copy_globals(old: &Instance, new: &Instance) -> Result<(), DriverError> {
    // A cudarc stream would switch the whole context to tracking buffers.
    let stream = result::stream::create(result::stream::StreamKind::NonBlocking)?;
    // SAFETY: both modules are loaded, each copy fits both its ends, and the stream is ours alone.
    unsafe {
        let copied =
            old.globals.iter().zip(&new.globals).try_for_each(|(&(from, len), &(to, room))| {
                result::memcpy_dtod_async(to, from, len.min(room), stream)
            });
        copied.and(result::stream::synchronize(stream)).and(result::stream::destroy(stream))
    }
}
