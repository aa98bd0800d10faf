//! The memory word that implements the grid barrier of a cooperative launch.
//!
//! A slow block may still poll the word for one barrier when a fast block has arrived at the next.
//! By luck alone, the slow block would then be ordered after all that the fast block did in
//! between. So arrivals are held back until all blocks have arrived.

use super::clock::Clock;
use super::releases::RegionKey;
use crate::machine::Launch;

pub(super) struct GridBarrier {
    pub(super) region: RegionKey,
    blocks: u64,
    arrivals: u64,
    gathered: Clock,
}

impl GridBarrier {
    /// `None` unless the launch is cooperative.
    pub(super) fn of(launch: &Launch<'_>) -> Option<Self> {
        let (region, blocks) = (launch.workspace, launch.shape.blocks());
        (region != 0).then(|| Self { region, blocks, arrivals: 0, gathered: Clock::default() })
    }

    /// Records a block's arrival. After the last arrival, returns what all blocks have released.
    pub(super) fn arrive(&mut self, released: &Clock) -> Option<&Clock> {
        self.gathered.join(released);
        self.arrivals += 1;
        self.arrivals.is_multiple_of(self.blocks).then_some(&self.gathered)
    }
}
