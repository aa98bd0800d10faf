//! Copies and fills.
//!
//! An empty copy or fill is not checked, so its pointers may be anything. Any other checks its
//! memory when it is queued, and again when it runs.

use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::Arc;

use super::abi::Pointer;
use super::capture::forbid_unsafe_call;
use super::hazards::HISTORY;
use super::status::{Result, Status};
use super::stream::{self, Stream};
use crate::check::Stamp;
use crate::memory::{Allocation, Bytes, GlobalMemory};
use crate::program::Effect;
use crate::settings;

/// A checked range of device memory, which stays allocated while this lives.
struct Range {
    host: *mut u8,
    positions: std::ops::Range<usize>,
    allocation: Arc<Allocation>,
}

impl Range {
    fn new(address: u64, len: usize) -> Result<Self> {
        let allocation =
            GlobalMemory::snapshot().nearest(address).cloned().ok_or(Status::InvalidValue)?;
        let host = allocation.range(address, len).ok_or(Status::InvalidValue)?;
        let first = allocation.bytes.first_position() + (address - allocation.address) as usize;
        Ok(Self { host, positions: first..first + len, allocation })
    }

    /// Like `new`, for work that is running. Also records the access for the `race` check.
    fn used(address: u64, len: usize, effect: Effect, stamp: &Stamp) -> Result<Self> {
        let range = Self::new(address, len)?;
        if settings::get().checks.race
            && let Err(report) =
                HISTORY.add_copy(&range.allocation, range.positions.clone(), effect, stamp)
        {
            eprintln!("zigkernel emulator: {report}");
            return Err(Status::LaunchFailed);
        }
        Ok(range)
    }

    /// Records which bytes are now initialised. `source` is `None` for bytes from the host.
    fn mark_written(&self, source: Option<&Self>) {
        let Some(marks) = &self.allocation.written else { return };
        match source {
            Some(from) => marks.copy(
                self.positions.start,
                from.allocation.written.as_ref(),
                from.positions.clone(),
            ),
            None => marks.set(self.positions.clone(), true),
        }
    }
}

/// For prefetches and advice, which change no result.
pub(super) fn check_range(address: u64, len: usize) -> Result {
    Range::new(address, len).map(drop)
}

/// Whether the device can access this host address, so that a copy need not wait or be staged.
fn is_pinned(host: usize) -> bool {
    Range::new(host as u64, 1).is_ok()
}

pub(super) fn to_device(to: u64, from: Pointer<u8>, len: usize, handle: usize) -> Result {
    if len == 0 {
        return Ok(());
    }
    let (from, stream) = (from.get()?.expose_provenance(), Stream::get(handle)?);
    if is_pinned(from) {
        return on_device(to, from as u64, len, handle);
    }
    check_range(to, len)?;
    // Stage a deferred copy, since the caller may reuse pageable memory at once. A graph instead
    // rereads the memory at each launch.
    let staged = if settings::get().defers && stream.timeline.capture().is_none() {
        let staged = Bytes::try_new(len, 0).ok_or(Status::OutOfMemory)?;
        // SAFETY: `staged` has `len` bytes, and the caller promises that `from` does.
        unsafe { staged.as_ptr().copy_from(with_exposed_provenance(from), len) };
        Some(staged)
    } else {
        None
    };
    stream.enqueue(move |stamp| {
        let from = staged.as_ref().map_or(with_exposed_provenance_mut(from), Bytes::as_ptr);
        let to = Range::used(to, len, Effect::Write, stamp)?;
        // SAFETY: `to` is checked. `from` has `len` bytes, either by the caller's promise or
        // because it is the staged copy.
        unsafe { to.host.copy_from(from, len) };
        to.mark_written(None);
        Ok(())
    })
}

pub(super) fn to_host(to: Pointer<u8>, from: u64, len: usize, handle: usize) -> Result {
    if len == 0 {
        return Ok(());
    }
    let (to, stream) = (to.get()?.expose_provenance(), Stream::get(handle)?);
    if is_pinned(to) {
        return on_device(to as u64, from, len, handle);
    }
    check_range(from, len)?;
    stream.enqueue(move |stamp| {
        // SAFETY: the device's side is checked, and the host's is the caller's promise.
        Range::used(from, len, Effect::Read, stamp)
            .map(|from| unsafe { from.host.copy_to(with_exposed_provenance_mut(to), len) })
    })?;
    if stream.timeline.capture().is_some() { Ok(()) } else { stream.wait() }
}

pub(super) fn on_device(to: u64, from: u64, len: usize, stream: usize) -> Result {
    if len == 0 {
        return Ok(());
    }
    check_range(to, len).and(check_range(from, len))?;
    Stream::get(stream)?.enqueue(move |stamp| {
        let from = Range::used(from, len, Effect::Read, stamp)?;
        let to = Range::used(to, len, Effect::Write, stamp)?;
        // SAFETY: both sides are checked.
        unsafe { to.host.copy_from(from.host, len) };
        to.mark_written(Some(&from));
        Ok(())
    })
}

pub(super) fn fill(to: u64, byte: u8, len: usize, stream: usize) -> Result {
    if len == 0 {
        return Ok(());
    }
    check_range(to, len)?;
    Stream::get(stream)?.enqueue(move |stamp| {
        let to = Range::used(to, len, Effect::Write, stamp)?;
        // SAFETY: the range is checked.
        unsafe { to.host.write_bytes(byte, len) };
        to.mark_written(None);
        Ok(())
    })
}

/// Runs `copy` on the default stream and waits for it, for the synchronous copy functions.
pub(super) fn blocking(copy: impl FnOnce(usize) -> Result) -> Result {
    forbid_unsafe_call()?;
    copy(stream::DEFAULT)?;
    Stream::get(stream::DEFAULT)?.wait()
}
