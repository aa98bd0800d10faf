//! Contexts, and which thread has made which current. They all share one address space.

use std::cell::Cell;
use std::sync::LazyLock;

use zigkernel_ptx::Arch;

use super::abi::Pointer;
use super::handles::Handles;
use super::{Result, Status, device};
use crate::settings;

/// All but the device are kept only to be read back.
#[derive(Clone)]
struct Context {
    device: Arch,
    /// By `CUlimit`: the stack, the `printf` buffer and the heap come first.
    limits: [usize; 7],
    cache_config: u32,
}

static CONTEXTS: Handles<Context> = Handles::new();
static PRIMARY: LazyLock<Vec<usize>> =
    LazyLock::new(|| settings::get().devices.iter().copied().map(new).collect());

fn new(device: Arch) -> usize {
    let limits = [1024, 1 << 20, 8 << 20, 2, 2048, 64, 0];
    CONTEXTS.insert(Context { device, limits, cache_config: 0 })
}

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn retain_primary(out: Pointer<usize>, ordinal: i32) -> Result {
    device::check(ordinal)?;
    out.set(PRIMARY[ordinal as usize])
}

pub(super) fn create(out: Pointer<usize>, ordinal: i32) -> Result {
    CURRENT.set(new(device::arch(ordinal)?));
    out.set(CURRENT.get())
}

pub(super) fn destroy(context: usize) -> Result {
    if CURRENT.get() == context {
        CURRENT.set(0);
    }
    CONTEXTS.remove(context).map(drop)
}

pub(super) fn get_current(out: Pointer<usize>) -> Result {
    out.set(CURRENT.get())
}

pub(super) fn set_current(context: usize) -> Result {
    (context == 0 || CONTEXTS.get(context).is_ok())
        .then(|| CURRENT.set(context))
        .ok_or(Status::InvalidContext)
}

/// Fails as a GPU's driver does where a thread has forgotten to bind its context.
pub(super) fn require() -> Result {
    if CURRENT.get() == 0 { Err(Status::InvalidContext) } else { Ok(()) }
}

pub(super) fn current() -> usize {
    CURRENT.get()
}

pub(super) fn current_device() -> Result<Arch> {
    with_current(|context| context.device)
}

fn with_current<R>(change: impl FnOnce(&mut Context) -> R) -> Result<R> {
    CONTEXTS.update(CURRENT.get(), change).or(Err(Status::InvalidContext))
}

pub(super) fn limit(out: Pointer<usize>, limit: u32) -> Result {
    out.set(
        with_current(|context| context.limits.get(limit as usize).copied())?
            .ok_or(Status::NotSupported)?,
    )
}

pub(super) fn set_limit(limit: u32, value: usize) -> Result {
    with_current(|context| context.limits.get_mut(limit as usize).map(|slot| *slot = value))?
        .ok_or(Status::NotSupported)
}

pub(super) fn cache_config(out: Pointer<u32>) -> Result {
    out.set(with_current(|context| context.cache_config)?)
}

pub(super) fn set_cache_config(config: u32) -> Result {
    with_current(|context| context.cache_config = config)
}

pub(super) fn priority_range(least: Pointer<i32>, greatest: Pointer<i32>) -> Result {
    least.offer(0);
    greatest.offer(0);
    require()
}
