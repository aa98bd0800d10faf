//! The state that the warps of one cluster share. In a launch without clusters, each block is its own cluster.

use std::collections::BTreeMap;

use super::events::BarrierId;
use super::launch::Launch;
use super::mbarrier::Mbarrier;
use crate::lanes::Mask;

#[derive(Default)]
pub(super) struct Commons<'l> {
    pub(super) mbarriers: BTreeMap<BarrierId, Mbarrier<'l>>,
    /// By rank, and then by warp. It is empty until a warp needs it.
    warps: Vec<Vec<Standing>>,
    /// It grows whenever a wait may have come to an end.
    pub(super) changes: u64,
}

/// How far one warp has got.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    /// The lanes that have arrived at the cluster's barrier since it last opened.
    pub(super) arrived: Mask,
    /// Those for which it has opened, and that are yet to wait there.
    pub(super) admitted: Mask,
    /// Its groups of `wgmma`.
    pub(super) committed: u32,
    pub(super) registers: u32,
}

impl Commons<'_> {
    pub(super) fn clear(&mut self) {
        if self.changes != 0 {
            *self = Self::default();
        }
    }

    /// Those of the block of `rank`.
    pub(super) fn standings(&mut self, launch: &Launch<'_>, rank: usize) -> &mut [Standing] {
        if self.warps.is_empty() {
            let registers = launch.kernel.granted_registers.unwrap_or(0);
            let block = vec![Standing { registers, ..Standing::default() }; launch.shape.warps()];
            self.warps = vec![block; launch.shape.blocks_in_cluster()];
            self.changes += 1;
        }
        &mut self.warps[rank]
    }

    /// Opens the cluster's barrier if all threads that are `alive`, by rank and warp, have arrived.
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
