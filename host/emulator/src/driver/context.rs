//! Contexts, and which thread has made which current. They all share one address space.

use std::cell::Cell;
use std::sync::LazyLock;

use super::abi::Pointer;
use super::handles::Handles;
use super::{Result, Status, device};

/// Settings that are kept only to be read back.
#[derive(Clone)]
struct Context {
    /// By `CUlimit`: the stack, the `printf` buffer and the heap come first.
    limits: [usize; 7],
    cache_config: u32,
}

const NEW: Context = Context { limits: [1024, 1 << 20, 8 << 20, 2, 2048, 64, 0], cache_config: 0 };

static CONTEXTS: Handles<Context> = Handles::new();
static PRIMARY: LazyLock<usize> = LazyLock::new(|| CONTEXTS.insert(NEW));

thread_local! {
    static CURRENT: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn retain_primary(out: Pointer<usize>, ordinal: i32) -> Result {
    device::check(ordinal)?;
    out.set(*PRIMARY)
}

pub(super) fn create(out: Pointer<usize>, ordinal: i32) -> Result {
    device::check(ordinal)?;
    CURRENT.set(CONTEXTS.insert(NEW));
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
