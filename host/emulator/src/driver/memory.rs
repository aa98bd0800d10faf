//! Allocation and copies.

use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::Arc;

use super::abi::Pointer;
use super::stream::{capture_of, enqueue};
use super::{Result, Status, context};
use crate::device;
use crate::memory::{Allocation, GlobalMemory, Kind};

pub(super) fn allocate(out: Pointer<u64>, len: usize) -> Result {
    allocate_as(Kind::Buffer, out, len)
}

/// A driver gives null for a length of 0.
pub(super) fn allocate_in_stream(out: Pointer<u64>, len: usize) -> Result {
    if len == 0 { out.set(0) } else { allocate(out, len) }
}

pub(super) fn allocate_host_visible(out: Pointer<u64>, len: usize) -> Result {
    allocate_as(Kind::HostVisible, out, len)
}

fn allocate_as(kind: Kind, out: Pointer<u64>, len: usize) -> Result {
    context::require()?;
    out.get()?;
    out.set(GlobalMemory::allocate(len, kind).ok_or(Status::OutOfMemory)?.address)
}

pub(super) fn free(address: u64) -> Result {
    if address == 0 || GlobalMemory::free(address) { Ok(()) } else { Err(Status::InvalidValue) }
}

/// What is freed during a capture is still used by each replay, so it goes with the graph.
pub(super) fn free_in_stream(address: u64, stream: usize) -> Result {
    struct FreeOnDrop(u64);
    impl Drop for FreeOnDrop {
        fn drop(&mut self) {
            _ = free(self.0);
        }
    }

    let Some(capture) = capture_of(stream)? else { return free(address) };
    let owner = FreeOnDrop(address);
    capture.add(Arc::new(move || {
        let _kept = &owner;
        Ok(())
    }))
}

pub(super) fn info(free: Pointer<u64>, total: Pointer<u64>) -> Result {
    free.set(device::MEMORY - GlobalMemory::used())?;
    total.set(device::MEMORY)
}

/// For prefetches and advice, which change no result.
pub(super) fn check_range(address: u64, len: usize) -> Result {
    Range::new(address, len).map(drop)
}

/// A checked range of device memory, which stays allocated while this lives.
struct Range {
    host: *mut u8,
    bytes: std::ops::Range<usize>,
    allocation: Arc<Allocation>,
}

impl Range {
    fn new(address: u64, len: usize) -> Result<Self> {
        let allocation =
            GlobalMemory::snapshot().nearest(address).cloned().ok_or(Status::InvalidValue)?;
        let host = allocation.range(address, len).ok_or(Status::InvalidValue)?;
        Ok(Self { host, bytes: allocation.bytes.range_at(host, len), allocation })
    }

    fn mark_written(&self) {
        self.allocation.bytes.mark_written(self.bytes.clone(), true);
    }
}

/// Nothing is checked of an empty transfer, whose pointers may be anything.
fn transfer(
    len: usize,
    stream: usize,
    work: impl Fn() -> Result + Send + Sync + 'static,
) -> Result {
    if len == 0 { Ok(()) } else { enqueue(stream, work) }
}

pub(super) fn copy_to_device(to: u64, from: Pointer<u8>, len: usize, stream: usize) -> Result {
    let from = from.get().map(|from| from.expose_provenance());
    transfer(len, stream, move || {
        let to = Range::new(to, len)?;
        // SAFETY: the device's side is checked, and the host's is the caller's promise.
        unsafe { to.host.copy_from(with_exposed_provenance(from?), len) };
        to.mark_written();
        Ok(())
    })
}

pub(super) fn copy_to_host(to: Pointer<u8>, from: u64, len: usize, stream: usize) -> Result {
    let to = to.get().map(|to| to.expose_provenance());
    transfer(len, stream, move || {
        let from = Range::new(from, len)?;
        // SAFETY: the device's side is checked, and the host's is the caller's promise.
        unsafe { from.host.copy_to(with_exposed_provenance_mut(to?), len) };
        Ok(())
    })
}

pub(super) fn copy_on_device(to: u64, from: u64, len: usize, stream: usize) -> Result {
    transfer(len, stream, move || {
        let (to, from) = (Range::new(to, len)?, Range::new(from, len)?);
        // SAFETY: both sides are checked.
        unsafe { to.host.copy_from(from.host, len) };
        to.allocation.bytes.copy_marks(to.bytes.start, &from.allocation.bytes, from.bytes.clone());
        Ok(())
    })
}

pub(super) fn fill(to: u64, byte: u8, len: usize, stream: usize) -> Result {
    transfer(len, stream, move || {
        let to = Range::new(to, len)?;
        // SAFETY: the range is checked.
        unsafe { to.host.write_bytes(byte, len) };
        to.mark_written();
        Ok(())
    })
}
