//! Opaque handles. They are numbers that are never reused, so a stale one is an error, not a crash.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use super::status::{Result, Status};
use crate::lock::lock;

/// Not a `BTreeMap`, which takes several times as long to compile for each kind of handle.
pub(super) struct Handles<T>(LazyLock<Mutex<HashMap<usize, T>>>);

impl<T: Clone> Handles<T> {
    pub(super) const fn new() -> Self {
        Self(LazyLock::new(Mutex::default))
    }

    pub(super) fn insert(&self, value: T) -> usize {
        // CUDA reserves the smallest values for special handles, such as the default streams.
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        let handle = NEXT.fetch_add(1, Ordering::Relaxed);
        lock(&self.0).insert(handle, value);
        handle
    }

    pub(super) fn get(&self, handle: usize) -> Result<T> {
        self.update(handle, |value| value.clone())
    }

    pub(super) fn update<R>(&self, handle: usize, change: impl FnOnce(&mut T) -> R) -> Result<R> {
        lock(&self.0).get_mut(&handle).map(change).ok_or(Status::InvalidHandle)
    }

    pub(super) fn remove(&self, handle: usize) -> Result<T> {
        lock(&self.0).remove(&handle).ok_or(Status::InvalidHandle)
    }
}
