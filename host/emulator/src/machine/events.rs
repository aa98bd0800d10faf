//! The events that observers receive about `mbarrier`s, clusters, bulk copies and `wgmma`.

use std::ops::Range;

use crate::lanes::Mask;
use crate::memory::Region;
use crate::program::{Effect, GroupProduct, Proxied, Role};

/// Identifies an `mbarrier` within a cluster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BarrierId {
    pub(crate) rank: usize,
    /// The shared-memory address, as seen by the block that owns the barrier.
    pub(crate) address: u32,
}

/// A synchronisation event other than an ordinary fence or a block's barrier.
#[derive(Clone, Copy)]
pub(crate) enum Handshake {
    Init(BarrierId),
    Arrive {
        barrier: BarrierId,
        releases: bool,
    },
    /// The barrier's phase has completed, and so have the copies that signal it.
    Complete(BarrierId),
    /// A wait has succeeded. `is_stale` is set if the warp had already seen that phase complete, or
    /// if no phase has completed yet.
    Pass {
        barrier: BarrierId,
        acquires: bool,
        is_stale: bool,
    },
    ArriveInCluster {
        releases: bool,
    },
    PassInCluster,
    FenceProxy(Proxied),
    CommitBulk,
    AwaitBulk {
        newest: u32,
        only_reads: bool,
    },
    CommitProducts,
    /// This many of the warpgroup's `wgmma` groups have completed.
    AwaitProducts(u32),
}

/// The asynchronous agent that accesses memory for a thread, at any time until a wait for it.
#[derive(Clone, Copy)]
pub(crate) enum Engine {
    Products,
    /// A bulk copy in one of the thread's bulk async-groups.
    Group,
    /// A bulk copy that signals this `mbarrier`.
    Barrier(BarrierId),
}

/// An asynchronous access by an `Engine` to one region.
pub(crate) struct Sweep<'a> {
    pub(crate) engine: Engine,
    pub(crate) lane: usize,
    pub(crate) effect: Effect,
    pub(crate) region: Region<'a>,
    /// The accessed ranges, as positions in the region's backing bytes.
    pub(crate) runs: &'a [Range<usize>],
}

/// A bulk copy to one destination. The runs of `from` and `to` correspond in order. Any extra runs
/// in `to` are outside the tensor, and receive the fill value.
pub(crate) struct BulkMove<'a> {
    pub(crate) from: Sweep<'a>,
    pub(crate) to: Sweep<'a>,
}

/// A factor of a `wgmma` in shared memory, as one warp reads it.
pub(crate) struct SharedFactor<'a> {
    pub(crate) product: &'a GroupProduct,
    pub(crate) role: Role,
    pub(crate) sweep: Sweep<'a>,
    /// For each run, the rows of A or the columns of B that it is part of.
    pub(crate) lines: &'a [Range<usize>],
    pub(crate) is_finite: bool,
}

/// The memory traffic of a bulk copy or a `wgmma`, for the profiler.
#[derive(Clone, Copy, Default)]
pub(crate) struct Volume {
    pub(crate) requests: u64,
    pub(crate) global_bytes: u64,
    pub(crate) global_sectors: u64,
    pub(crate) shared_bytes: u64,
}

/// The lanes of an instruction that address the same `mbarrier`.
pub(super) struct Callers {
    pub(super) barrier: BarrierId,
    pub(super) lanes: Mask,
}
