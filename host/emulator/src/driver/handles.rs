//! Opaque handles. They are numbers that are never reused, so a stale one is an error, not a crash.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::status::{Result, Status};
use crate::lock::lock;

pub(super) struct Handles<T>(Mutex<BTreeMap<usize, T>>);

impl<T: Clone> Handles<T> {
    pub(super) const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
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
