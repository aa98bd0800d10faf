//! Allocating and freeing.

use std::sync::Arc;

use super::abi::Pointer;
use super::capture::forbid_unsafe_call;
use super::context::Context;
use super::graph_memory::GraphMemory;
use super::status::{Result, Status};
use super::stream::Stream;
use crate::memory::{GlobalMemory, Kind};
use crate::{device, settings};

fn buffer() -> Kind {
    Kind::Buffer { is_tracked: settings::get().checks.init }
}

pub(super) fn allocate(out: Pointer<u64>, len: usize) -> Result {
    allocate_now(buffer, out, len)
}

pub(super) fn allocate_host_visible(out: Pointer<u64>, len: usize) -> Result {
    allocate_now(|| Kind::HostVisible, out, len)
}

fn allocate_now(kind: fn() -> Kind, out: Pointer<u64>, len: usize) -> Result {
    let context = Context::current()?;
    out.get()?;
    forbid_unsafe_call()?;
    out.set(reserve(&context, kind, len)?)
}

pub(super) fn allocate_in_stream(out: Pointer<u64>, len: usize, stream: usize) -> Result {
    let stream = Stream::get(stream)?;
    // A real driver returns null for a length of 0.
    out.set(0)?;
    if len == 0 {
        return Ok(());
    }
    let address = reserve(&stream.context, buffer, len)?;
    let captured = stream.in_capture(|branch| {
        let memory = GraphMemory::adopt(address);
        branch
            .edit(|graph| graph.allocations.push(memory))
            .inspect_err(|_| drop(GraphMemory::release(address)))
    });
    captured.unwrap_or(Ok(())).and_then(|()| out.set(address))
}

fn reserve(context: &Context, kind: fn() -> Kind, len: usize) -> Result<u64> {
    let attempt = || GlobalMemory::allocate(len, 0, kind()).map(|allocation| allocation.address);
    // On failure, drain the streams and retry, since a queued free may release enough memory.
    attempt().or_else(|| context.drain().ok().and_then(|()| attempt())).ok_or(Status::OutOfMemory)
}

/// Like a real driver, waits for the device before freeing.
pub(super) fn free(address: u64) -> Result {
    if address == 0 {
        return Ok(());
    }
    forbid_unsafe_call()?;
    check_allocated(address)?;
    // cudarc frees host memory without binding its context.
    Context::current().map_or(Ok(()), |context| context.drain())?;
    if GraphMemory::release(address).is_none() {
        GlobalMemory::free(address);
    }
    Ok(())
}

pub(super) fn free_in_stream(address: u64, stream: usize) -> Result {
    let stream = Stream::get(stream)?;
    if address == 0 {
        return Ok(());
    }
    check_allocated(address)?;
    let Some(memory) = GraphMemory::release(address) else {
        // A graph can free only what a graph has allocated.
        if stream.timeline.capture().is_some() {
            return Err(Status::InvalidValue);
        }
        return stream.enqueue(move |_| {
            GlobalMemory::free(address).then_some(()).ok_or(Status::InvalidValue)
        });
    };
    if let Some(branch) = stream.timeline.capture() {
        branch.edit(|graph| graph.allocations.retain(|each| !Arc::ptr_eq(each, &memory)))?;
    }
    stream.enqueue(move |_| {
        let _kept_until_its_turn = &memory;
        Ok(())
    })
}

fn check_allocated(address: u64) -> Result {
    let memory = GlobalMemory::snapshot();
    let found = memory.nearest(address).filter(|found| found.address == address);
    found
        .filter(|found| !matches!(found.kind, Kind::Variable { .. }))
        .map(drop)
        .ok_or(Status::InvalidValue)
}

pub(super) fn info(free: Pointer<u64>, total: Pointer<u64>) -> Result {
    free.set(device::MEMORY - GlobalMemory::used())?;
    total.set(device::MEMORY)
}
