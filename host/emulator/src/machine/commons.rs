//! The state that the warps of one cluster share. In a launch without clusters, each block is its
//! own cluster.

use std::collections::BTreeMap;

use super::events::BarrierId;
use super::launch::Launch;
use super::mbarrier::Mbarrier;
use crate::lanes::Mask;

/// A cluster's synchronisation state: its `mbarrier`s, and the progress of each warp.
#[derive(Default)]
pub(super) struct Commons<'l> {
    pub(super) mbarriers: BTreeMap<BarrierId, Mbarrier<'l>>,
    /// Indexed by block rank and then by warp. Allocated on first use.
    warps: Vec<Vec<Standing>>,
    /// A counter that increases whenever a wait may have become able to finish.
    pub(super) changes: u64,
}

/// One warp's state for the cluster barrier, `wgmma` and `setmaxnreg`.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    /// The lanes that have arrived at the cluster's barrier since it last opened.
    pub(super) arrived: Mask,
    /// The lanes for which the cluster's barrier has opened, but that have not yet waited on it.
    pub(super) admitted: Mask,
    /// The number of `wgmma` groups that the warp has committed.
    pub(super) committed: u32,
    pub(super) registers: u32,
}

impl Commons<'_> {
    pub(super) fn clear(&mut self) {
        if self.changes != 0 {
            *self = Self::default();
        }
    }

    /// Returns the state of each warp in the block of `rank`.
    pub(super) fn standings(&mut self, launch: &Launch<'_>, rank: usize) -> &mut [Standing] {
        if self.warps.is_empty() {
            let registers = launch.kernel.granted_registers.unwrap_or(0);
            let block = vec![Standing { registers, ..Standing::default() }; launch.shape.warps()];
            self.warps = vec![block; launch.shape.blocks_in_cluster()];
            self.changes += 1;
        }
        &mut self.warps[rank]
    }

    /// Opens the cluster's barrier if all live threads have arrived, and returns whether it did.
    /// `alive` yields each warp's live lanes, ordered by rank and then by warp.
    pub(super) fn try_open(&mut self, alive: impl Iterator<Item = Mask>) -> bool {
        let standings = || self.warps.iter().flatten();
        let opens = standings().any(|standing| standing.arrived != 0)
            && standings().zip(alive).all(|(standing, alive)| alive & !standing.arrived == 0);
        if opens {
            for standing in self.warps.iter_mut().flatten() {
                standing.admitted |= std::mem::take(&mut standing.arrived);
            }
            self.changes += 1;
        }
        opens
    }
}
