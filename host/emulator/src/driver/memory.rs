//! Allocation and copies.

use std::sync::Arc;

use super::abi::Pointer;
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

pub(super) fn info(free: Pointer<u64>, total: Pointer<u64>) -> Result {
    free.set(device::MEMORY - GlobalMemory::used())?;
    total.set(device::MEMORY)
}

/// A checked range of device memory, which stays allocated while this lives.
struct Range {
    host: *mut u8,
    _allocation: Arc<Allocation>,
}

fn range(address: u64, len: usize) -> Result<Range> {
    context::require()?;
    let allocation =
        GlobalMemory::snapshot().nearest(address).cloned().ok_or(Status::InvalidValue)?;
    Ok(Range {
        host: allocation.range(address, len).ok_or(Status::InvalidValue)?,
        _allocation: allocation,
    })
}

pub(super) fn copy_to_device(to: u64, from: Pointer<u8>, len: usize) -> Result {
    if len > 0 {
        let to = range(to, len)?;
        // SAFETY: the device's side is checked, and the host's is the caller's promise.
        unsafe { to.host.copy_from(from.get()?, len) };
    }
    Ok(())
}

pub(super) fn copy_to_host(to: Pointer<u8>, from: u64, len: usize) -> Result {
    if len > 0 {
        let from = range(from, len)?;
        // SAFETY: the device's side is checked, and the host's is the caller's promise.
        unsafe { from.host.copy_to(to.get()?, len) };
    }
    Ok(())
}

pub(super) fn copy_on_device(to: u64, from: u64, len: usize) -> Result {
    if len > 0 {
        let (to, from) = (range(to, len)?, range(from, len)?);
        // SAFETY: both sides are checked.
        unsafe { to.host.copy_from(from.host, len) };
    }
    Ok(())
}

pub(super) fn fill(to: u64, byte: u8, len: usize) -> Result {
    if len > 0 {
        let to = range(to, len)?;
        // SAFETY: the range is checked.
        unsafe { to.host.write_bytes(byte, len) };
    }
    Ok(())
}
