//! Distinguishes a thread that exited early from a thread that skipped a barrier.
//!
//! Both have exited when the barrier opens without them. But the second has done work that comes
//! after the barrier, as in `if (x) __syncthreads(); out[i] = …`, which can hang a GPU.

use super::paths::Path;
use super::warp::Warp;
use crate::lanes::{Mask, lanes};

impl Warp<'_> {
    /// Returns an `exited` lane whose last store comes after the point at which `waiting` waits.
    pub(super) fn went_past(&self, exited: Mask, waiting: &Path<'_>) -> Option<usize> {
        let (kernel, barrier) = (self.launch.kernel, waiting.kernel_block());
        let mut cleared = None;
        lanes(exited).find(|&lane| {
            // Basic blocks are sorted, so one with a lower index is never past the barrier.
            let store = self.last_store[lane] as usize;
            let is_new = store > barrier && cleared.replace(store) != Some(store);
            is_new && kernel.leads(barrier, store) && !kernel.leads(store, barrier)
        })
    }
}
