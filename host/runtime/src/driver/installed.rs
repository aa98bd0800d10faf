//! Describes the installed driver, for `cargo zigkernel doctor`.

use libloading::Library;

use super::library::{LIBRARY, address, release};

/// The functions that cudarc's safe interface calls when it is built for this CUDA release or a later one.
pub(super) const NEWER_CALLS: [(&str, u32); 6] = [
    ("cuOccupancyMaxActiveClusters", 11_080),
    ("cuOccupancyMaxPotentialClusterSize", 11_080),
    ("cuCtxSetFlags", 12_010),
    ("cuMemPrefetchAsync_v2", 12_020),
    ("cuCtxCreate_v4", 12_050),
    ("cuEventElapsedTime_v2", 12_080),
];

/// What `doctor` needs to know of the driver. A release is a number such as 12040, for CUDA 12.4.
pub struct Installed {
    /// The CUDA release that it supports.
    pub release: u32,
    /// The functions that cudarc may call and that it lacks, each with the release from which cudarc calls it.
    pub lacking: Vec<(&'static str, u32)>,
}

/// Looks at the driver's library without starting it. `None` if there is none.
pub fn installed() -> Option<Installed> {
    // SAFETY: every CUDA program loads this library, initialisers and all.
    let library = unsafe { Library::new(LIBRARY) }.ok()?;
    let lacking = NEWER_CALLS.into_iter().filter(|(symbol, _)| address(&library, symbol).is_none());
    Some(Installed { release: release(&library)?, lacking: lacking.collect() })
}
