//! The memory that the kernels need besides their arguments.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use zigkernel::cudarc::driver::sys::CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE;
use zigkernel::cudarc::driver::{CudaSlice, CudaStream, DeviceRepr, ValidAsZeroBits};
use zigkernel::{Buffer, Error};

use crate::kernels::algorithms::ScratchWord;

/// Scratch memory keeps its stream alive, so only that of the latest streams is kept.
const MOST_STREAMS: usize = 16;

/// The handle that means another stream in each thread.
const PER_THREAD_STREAM: usize = 2;

/// The last argument of a kernel from the Zig module `algorithms`, for `x` or any shorter buffer of its type.
///
/// Keep it for any number of launches, of any of those kernels. Always pass it whole: with a slice or a copy of it, a kernel
/// may give a wrong result, or never end.
///
/// # Errors
///
/// If the device has no memory left.
pub fn scratch<T>(
    stream: &Arc<CudaStream>,
    x: &impl Buffer<T>,
) -> Result<CudaSlice<ScratchWord>, Error> {
    Ok(stream.alloc_zeros(board_len(size_of::<T>(), x.element_count()))?)
}

/// An upper bound for the tiles of `tiles.zig`. A block posts an element, or one with its index.
fn board_len(size: usize, len: usize) -> usize {
    let least_tile = 256 * (96 / size.max(1)).clamp(1, 6);
    1 + size.div_ceil(4).max(4) * len.div_ceil(least_tile).max(1)
}

/// A buffer that is replaced whenever it is too short.
#[derive(Debug)]
pub(crate) struct Growing<T> {
    /// The last one is in use. Those before it are kept for graphs.
    buffers: Vec<CudaSlice<T>>,
    /// How many of them a captured graph may use.
    captured: usize,
}

impl<T> Default for Growing<T> {
    fn default() -> Self {
        Self { buffers: Vec::new(), captured: 0 }
    }
}

impl<T: DeviceRepr + ValidAsZeroBits> Growing<T> {
    /// It is zero when it is new, and keeps its contents otherwise.
    pub(crate) fn at_least(
        &mut self,
        stream: &Arc<CudaStream>,
        len: usize,
    ) -> Result<&mut CudaSlice<T>, Error> {
        let is_capturing = stream.capture_status()? != CU_STREAM_CAPTURE_STATUS_NONE;
        if self.buffers.last().is_none_or(|buffer| buffer.len() < len) {
            if is_capturing {
                let problem =
                    "it needs more scratch memory, and its stream is being captured".to_owned();
                return Err(Error::InvalidArgument {
                    function: "zigkernel-algorithms",
                    problem,
                    fix: "make the same call once on this stream before the capture",
                });
            }
            self.release();
            self.buffers.push(stream.alloc_zeros(len)?);
        }
        let count = self.buffers.len();
        if is_capturing {
            self.captured = count;
        }
        Ok(&mut self.buffers[count - 1])
    }

    fn release(&mut self) {
        self.buffers.truncate(self.captured);
    }

    fn bytes(&self) -> usize {
        self.buffers.iter().map(CudaSlice::num_bytes).sum()
    }
}

/// That of one stream.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    board: Growing<ScratchWord>,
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
    ) -> Result<&mut CudaSlice<ScratchWord>, Error> {
        self.board.at_least(stream, board_len(size_of::<T>(), len))
    }

    /// Frees all that no graph uses, and says whether anything is left.
    fn release(&mut self) -> bool {
        let SortScratch { keys, values, counts, statuses } = &mut self.sort;
        self.board.release();
        keys.release();
        values.release();
        counts.release();
        statuses.release();
        self.bytes() > 0
    }

    fn bytes(&self) -> usize {
        let SortScratch { keys, values, counts, statuses } = &self.sort;
        self.board.bytes() + keys.bytes() + values.bytes() + counts.bytes() + statuses.bytes()
    }
}

#[derive(Debug, PartialEq)]
struct StreamId {
    context: usize,
    handle: usize,
    thread: Option<ThreadId>,
}

/// The scratch memory that is not in use, the latest last. Each stays with its stream, which puts its uses in order.
#[derive(Debug, Default)]
pub(crate) struct Pool(Mutex<VecDeque<(StreamId, Scratch)>>);

impl Pool {
    pub(crate) fn with(
        &self,
        stream: &CudaStream,
        work: impl FnOnce(&mut Scratch) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (context, handle) = (stream.context().cu_ctx().addr(), stream.cu_stream().addr());
        let id = StreamId {
            context,
            handle,
            thread: (handle == PER_THREAD_STREAM).then(|| thread::current().id()),
        };
        let mut scratch = self.take(&id).unwrap_or_default();
        let result = work(&mut scratch);

        let mut idle = self.idle();
        idle.push_back((id, scratch));
        let mut older = 0..idle.len().saturating_sub(MOST_STREAMS);
        idle.retain_mut(|(_, scratch)| older.next().is_none() || scratch.release());
        result
    }

    pub(crate) fn bytes(&self) -> usize {
        self.idle().iter().map(|(_, scratch)| scratch.bytes()).sum()
    }

    pub(crate) fn clear(&self) {
        self.idle().retain_mut(|(_, scratch)| scratch.release());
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
