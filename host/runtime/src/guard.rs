//! Tells cudarc that work on a buffer has been queued.

use std::mem::ManuallyDrop;
use std::sync::{Mutex, PoisonError};

use cudarc::driver::{CudaEvent, CudaStream, DriverError, SyncOnDrop};

use crate::capture::is_capture_error;

/// Each event maps to one of these locks, so threads that launch on different buffers seldom contend.
static LOCKS: [Lock; 61] = [const { Lock(Mutex::new(())) }; _];

/// Each lock has a cache line to itself.
#[repr(align(64))]
struct Lock(Mutex<()>);

/// On drop, records the event that later uses of the buffer wait for.
pub struct Guard<'a> {
    event: &'a CudaEvent,
    stream: &'a CudaStream,
}

/// The kinds of memory that cudarc tracks differently.
#[derive(Clone, Copy)]
pub(crate) enum Memory {
    Device,
    /// The host waits for the event too, so the event is needed even with one stream.
    Unified,
}

impl<'a> Guard<'a> {
    /// Takes over from cudarc's guard, which would skip unified memory while there is one stream.
    #[inline(always)]
    pub(crate) fn new(cudarcs: SyncOnDrop<'a>, memory: Memory) -> Option<Self> {
        // Keeping cudarc's guard in memory for its `drop` would be a good part of a launch's cost.
        let (event, stream) = match *ManuallyDrop::new(cudarcs) {
            SyncOnDrop::Record(target) => target?,
            SyncOnDrop::Sync(stream) => {
                drop(SyncOnDrop::Sync(stream));
                return None;
            }
        };
        let is_needed = matches!(memory, Memory::Unified)
            || stream.context().is_managing_stream_synchronization();
        is_needed.then(|| Self { event, stream })
    }

    /// An event remembers only its last recording. But it also stands for other streams' reads, and for
    /// writes to other views of the buffer, so each recording must come after the one before.
    fn record(&self) -> Result<(), DriverError> {
        let lock = &LOCKS[self.event.cu_event().addr() % LOCKS.len()];
        let _turn = lock.0.lock().unwrap_or_else(PoisonError::into_inner);
        self.stream.wait(self.event).and_then(|()| self.event.record(self.stream))
    }
}

impl Drop for Guard<'_> {
    fn drop(&mut self) {
        // `end_capture` reports an invalidated capture. With an error pending, cudarc would refuse to end the capture.
        match self.record() {
            Err(error) if is_capture_error(error) => {}
            outcome => self.stream.context().record_err(outcome),
        }
    }
}
