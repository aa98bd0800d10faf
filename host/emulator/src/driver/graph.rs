//! Graphs, made by capturing streams.

use std::sync::Arc;

use super::abi::Pointer;
use super::capture::{Branch, Graph};
use super::handles::Handles;
use super::status::{Result, Status};
use super::stream::Stream;
use crate::lock::lock;

/// `CUgraphInstantiate_flags`
const AUTO_FREE_ON_LAUNCH: u64 = 1;
const DEVICE_LAUNCH: u64 = 4;
const USE_NODE_PRIORITY: u64 = 8;

#[derive(Clone)]
struct Executable {
    graph: Arc<Graph>,
    frees_on_launch: bool,
}

static GRAPHS: Handles<Arc<Graph>> = Handles::new();
static EXECUTABLES: Handles<Executable> = Handles::new();

pub(super) fn begin_capture(stream: usize, mode: u32) -> Result {
    let stream = Stream::get(stream)?;
    if stream.is_legacy() {
        return Err(Status::CaptureUnsupported);
    }
    if stream.timeline.capture().is_some() {
        return Err(Status::IllegalState);
    }
    *lock(&stream.timeline.branch) = Some(Branch::begin(mode)?);
    Ok(())
}

pub(super) fn end_capture(stream: usize, out: Pointer<usize>) -> Result {
    let branch = Stream::get(stream)?.timeline.capture().ok_or(Status::IllegalState)?;
    out.offer(0);
    out.set(GRAPHS.insert(Arc::new(branch.end()?)))
}

/// `cuStreamIsCapturing`: writes a `CUstreamCaptureStatus` to `out`.
pub(super) fn capture_status(stream: usize, out: Pointer<u32>) -> Result {
    let stream = Stream::get(stream)?;
    if stream.is_legacy() && stream.neighbours().iter().any(|other| other.capture().is_some()) {
        return Err(Status::CaptureImplicit);
    }
    out.set(
        stream.in_capture(|branch| if branch.edit(|_| ()).is_ok() { 1 } else { 2 }).unwrap_or(0),
    )
}

pub(super) fn instantiate(out: Pointer<usize>, graph: usize, flags: u64) -> Result {
    let (graph, frees_on_launch) = (GRAPHS.get(graph)?, flags & AUTO_FREE_ON_LAUNCH != 0);
    // The upload flag is valid only for `cuGraphInstantiateWithParams`.
    let is_unknown = flags & !(AUTO_FREE_ON_LAUNCH | DEVICE_LAUNCH | USE_NODE_PRIORITY) != 0;
    if is_unknown || frees_on_launch && flags & DEVICE_LAUNCH != 0 {
        return Err(Status::InvalidValue);
    }
    out.set(EXECUTABLES.insert(Executable { graph, frees_on_launch }))
}

pub(super) fn upload(executable: usize) -> Result {
    EXECUTABLES.get(executable).map(drop)
}

pub(super) fn launch(executable: usize, stream: usize) -> Result {
    let (Executable { graph, frees_on_launch }, stream) =
        (EXECUTABLES.get(executable)?, Stream::get(stream)?);
    stream.refuse_capture()?;
    let still_in_use = graph.allocations.iter().filter(|memory| memory.claim()).count();
    if still_in_use > 0 && !frees_on_launch {
        return Err(Status::InvalidValue);
    }
    stream.enqueue(move |stamp| graph.work.iter().try_for_each(|work| work(stamp)))
}

pub(super) fn destroy(graph: usize) -> Result {
    GRAPHS.remove(graph).map(drop)
}

pub(super) fn destroy_executable(executable: usize) -> Result {
    EXECUTABLES.remove(executable).map(drop)
}
