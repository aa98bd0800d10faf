//! Memory that is allocated during a capture. It keeps its address for every launch of the graph.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex};

use crate::lock::lock;
use crate::memory::GlobalMemory;

pub(super) struct GraphMemory {
    address: u64,
    /// Whether a launch has allocated it, and nothing has freed it since.
    is_in_use: AtomicBool,
}

/// The graph allocations that the program has not freed yet, by address.
static UNFREED: LazyLock<Mutex<HashMap<u64, Arc<GraphMemory>>>> = LazyLock::new(Mutex::default);

impl GraphMemory {
    pub(super) fn adopt(address: u64) -> Arc<Self> {
        let memory = Arc::new(Self { address, is_in_use: AtomicBool::new(false) });
        lock(&UNFREED).insert(address, Arc::clone(&memory));
        memory
    }

    /// Marks the allocation as freed. Its memory lives until the returned value and every graph
    /// that holds it are dropped.
    pub(super) fn release(address: u64) -> Option<Arc<Self>> {
        lock(&UNFREED).remove(&address).inspect(|memory| memory.is_in_use.store(false, Relaxed))
    }

    /// Marks the allocation as in use by a launch of its graph. Returns whether an earlier launch
    /// was still using it.
    pub(super) fn claim(self: &Arc<Self>) -> bool {
        lock(&UNFREED).insert(self.address, Arc::clone(self));
        self.is_in_use.swap(true, Relaxed)
    }
}

impl Drop for GraphMemory {
    fn drop(&mut self) {
        GlobalMemory::free(self.address);
    }
}
