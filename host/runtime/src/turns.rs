//! Orders the uses of a module's variables across streams. Reads may overlap each other.

use std::collections::VecDeque;
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cudarc::driver::{CudaEvent, CudaStream, DriverError};
use zigkernel_ptx::VariableUse;

use crate::capture::{ignoring_captures, is_captured};

/// The number of slots for read events. Streams that share a slot wait a little for each other.
const READERS: usize = 13;

/// This many sources are kept before any is checked for a finished copy.
const SOURCES: usize = 16;

/// The host bytes that a copy to a variable reads.
pub(crate) type Source = Box<[MaybeUninit<u8>]>;

#[derive(Default)]
pub(crate) struct Turns(Mutex<State>);

#[derive(Default)]
struct State {
    last_write: Option<CudaEvent>,
    /// The reads since the last write, by stream.
    reads: [Option<CudaEvent>; READERS],
    /// The sources of copies, each with an event recorded after its copy.
    sources: VecDeque<(CudaEvent, Source)>,
}

impl Turns {
    /// Runs `queue`, which puts work on `stream`. That work is ordered after every earlier use that it could race with.
    pub(crate) fn take<E: From<DriverError>>(
        &self,
        usage: VariableUse,
        stream: &CudaStream,
        queue: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        // A graph cannot wait for work outside it.
        if is_captured(stream)? {
            return queue();
        }
        let State { last_write, reads, .. } = &mut *self.state();
        let conflicting = if usage == VariableUse::Writes { &reads[..] } else { &[] };
        for event in conflicting.iter().chain([&*last_write]).flatten() {
            stream.wait(event)?;
        }
        queue()?;

        if usage == VariableUse::Writes {
            *reads = Default::default();
            return Ok(record(last_write, stream)?);
        }
        let read = &mut reads[stream.cu_stream().addr() % READERS];
        if let Some(earlier) = read {
            stream.wait(earlier)?;
        }
        Ok(record(read, stream)?)
    }

    /// Keeps `source` alive until the work now on `stream` has ended. Leaks `source` if that cannot be determined.
    pub(crate) fn keep(&self, source: Source, stream: &CudaStream) -> Result<(), DriverError> {
        let sources = &mut self.state().sources;
        match stream.record_event(None) {
            Ok(event) => sources.push_back((event, source)),
            Err(error) => {
                Box::leak(source);
                return Err(error);
            }
        }
        if sources.len() > SOURCES {
            ignoring_captures(|| {
                while sources.pop_front_if(|(event, _)| event.is_complete()).is_some() {}
            })?;
        }
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn record(slot: &mut Option<CudaEvent>, stream: &CudaStream) -> Result<(), DriverError> {
    match slot {
        Some(event) => event.record(stream),
        None => stream.record_event(None).map(|event| *slot = Some(event)),
    }
}
