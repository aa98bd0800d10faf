//! The events that observers receive about `mbarrier`s, clusters, bulk copies and `wgmma`.

use std::ops::Range;

use crate::lanes::Mask;
use crate::memory::Region;
use crate::program::{Effect, GroupProduct, Proxied, Role};

/// An `mbarrier` within a cluster.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BarrierId {
    pub(crate) rank: usize,
    /// As its own block has it.
    pub(crate) address: u32,
}

/// Something that threads do to order their accesses, other than a fence or a barrier of their block.
#[derive(Clone, Copy)]
pub(crate) enum Handshake {
    Init(BarrierId),
    Arrive {
        barrier: BarrierId,
        releases: bool,
    },
    /// Its phase has ended, and its copies with that.
    Complete(BarrierId),
    /// A wait has succeeded. It `is_stale` if the warp had seen that phase before, or if none has ended.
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
    /// So many of the warpgroup's groups have ended.
    AwaitProducts(u32),
}

/// What does an access for a thread, at some time until a wait for it.
#[derive(Clone, Copy)]
pub(crate) enum Engine {
    Products,
    /// A copy in one of the thread's groups.
    Group,
    /// A copy that signals this.
    Barrier(BarrierId),
}

/// Such an access, in one region.
pub(crate) struct Sweep<'a> {
    pub(crate) engine: Engine,
    pub(crate) lane: usize,
    pub(crate) effect: Effect,
    pub(crate) region: Region<'a>,
    /// Positions.
    pub(crate) runs: &'a [Range<usize>],
}

/// A bulk copy to one place. Its runs go in pairs, and those that are left in `to` are filled.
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

/// What a bulk copy or a `wgmma` has moved, for the profiler.
#[derive(Clone, Copy, Default)]
pub(crate) struct Volume {
    pub(crate) requests: u64,
    pub(crate) global_bytes: u64,
    pub(crate) global_sectors: u64,
    pub(crate) shared_bytes: u64,
}

/// Some lanes at one `mbarrier`.
pub(super) struct Callers {
    pub(super) barrier: BarrierId,
    pub(super) lanes: Mask,
}
