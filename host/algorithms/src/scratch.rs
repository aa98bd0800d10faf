//! The memory that the kernels need besides their arguments.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use zigkernel::cudarc::driver::{CudaSlice, CudaStream, DeviceRepr, ValidAsZeroBits};
use zigkernel::{Buffer, Error};

/// Scratch memory keeps its stream alive, so only that of the latest streams is kept.
const MOST_STREAMS: usize = 16;

/// The handle that means another stream in each thread.
const PER_THREAD_STREAM: usize = 2;

/// The last argument of a kernel from the Zig module `algorithms`, for `x` or any shorter buffer of its type.
///
/// Keep it for any number of launches, of any of those kernels. Write nothing else to it: a kernel would then give a
/// wrong result, or never end.
///
/// # Errors
///
/// If the device has no memory left.
pub fn scratch<T>(stream: &Arc<CudaStream>, x: &impl Buffer<T>) -> Result<CudaSlice<u64>, Error> {
    Ok(stream.alloc_zeros(board_len(size_of::<T>(), x.element_count()))?)
}

/// An upper bound for the tiles of `tiles.zig`. A block posts an element, or one with its index.
fn board_len(size: usize, len: usize) -> usize {
    let least_tile = 256 * (96 / size.max(1)).clamp(1, 6);
    1 + size.div_ceil(4).max(4) * len.div_ceil(least_tile).max(1)
}

/// A buffer that is replaced whenever it is too short.
#[derive(Debug)]
pub(crate) struct Growing<T>(Option<CudaSlice<T>>);

impl<T> Default for Growing<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: DeviceRepr + ValidAsZeroBits> Growing<T> {
    /// It is zero when it is new, and keeps its contents otherwise.
    pub(crate) fn at_least(
        &mut self,
        stream: &Arc<CudaStream>,
        len: usize,
    ) -> Result<&mut CudaSlice<T>, Error> {
        let buffer = match self.0.take().filter(|buffer| buffer.len() >= len) {
            Some(buffer) => buffer,
            None => stream.alloc_zeros(len)?,
        };
        Ok(self.0.insert(buffer))
    }

    fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, CudaSlice::num_bytes)
    }
}

/// That of one stream.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    board: Growing<u64>,
    pub(crate) sort: SortScratch,
}

#[derive(Debug, Default)]
pub(crate) struct SortScratch {
    pub(crate) keys: Growing<u8>,
    pub(crate) values: Growing<u8>,
    pub(crate) counts: Growing<u64>,
    pub(crate) statuses: Growing<u32>,
}

impl Scratch {
    /// What [`scratch`] would give for `len` elements of `T`.
    pub(crate) fn board<T>(
        &mut self,
        stream: &Arc<CudaStream>,
        len: usize,
    ) -> Result<&mut CudaSlice<u64>, Error> {
        self.board.at_least(stream, board_len(size_of::<T>(), len))
    }

    fn bytes(&self) -> usize {
        let SortScratch { keys, values, counts, statuses } = &self.sort;
        self.board.bytes() + keys.bytes() + values.bytes() + counts.bytes() + statuses.bytes()
    }
}

#[derive(Debug, PartialEq)]
struct StreamId {
    handle: usize,
    thread: Option<ThreadId>,
}

/// The scratch memory that is not in use, the latest last. Each stays with its stream, which puts its uses in order.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<VecDeque<(StreamId, Scratch)>>);

impl Pool {
    /// After an error the memory is dropped, since a launch may have left it in any state.
    pub(crate) fn with(
        &self,
        stream: &CudaStream,
        work: impl FnOnce(&mut Scratch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let handle = stream.cu_stream().addr();
        let id = StreamId {
            handle,
            thread: (handle == PER_THREAD_STREAM).then(|| thread::current().id()),
        };
        let mut scratch = self.take(&id).unwrap_or_default();
        work(&mut scratch)?;

        let mut idle = self.idle();
        idle.push_back((id, scratch));
        if idle.len() > MOST_STREAMS {
            idle.pop_front();
        }
        Ok(())
    }

    pub(crate) fn bytes(&self) -> usize {
        self.idle().iter().map(|(_, scratch)| scratch.bytes()).sum()
    }

    pub(crate) fn clear(&self) {
        self.idle().clear();
    }

    fn take(&self, id: &StreamId) -> Option<Scratch> {
        let mut idle = self.idle();
        let position = idle.iter().rposition(|(own, _)| own == id)?;
        idle.remove(position).map(|(_, scratch)| scratch)
    }

    fn idle(&self) -> MutexGuard<'_, VecDeque<(StreamId, Scratch)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
