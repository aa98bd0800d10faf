//! The primary context, and which threads have made it current.

use std::cell::Cell;

use super::abi::Pointer;
use super::{Result, Status, device};

const PRIMARY: usize = 0x100;

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn retain_primary(out: Pointer<usize>, ordinal: i32) -> Result {
    device::check(ordinal)?;
    out.set(PRIMARY)
}

pub(super) fn get_current(out: Pointer<usize>) -> Result {
    out.set(CURRENT.get())
}

pub(super) fn set_current(context: usize) -> Result {
    matches!(context, 0 | PRIMARY).then(|| CURRENT.set(context)).ok_or(Status::InvalidContext)
}

/// Fails as a GPU's driver does where a thread has forgotten to bind its context.
pub(super) fn require() -> Result {
    if CURRENT.get() == 0 { Err(Status::InvalidContext) } else { Ok(()) }
}
