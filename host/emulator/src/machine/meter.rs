//! What the machine tells the profiler. Unlike an [`Observer`](super::Observer), a meter cannot stop a
//! launch, and memory accesses keep their fast path under a meter.

use super::events::Volume;
use super::observer::Site;
use super::registers::Registers;
use crate::lanes::Mask;
use crate::program::{Block, Op};

/// Each core has its own.
pub(crate) trait Meter<'l> {
    /// The lanes are about to do an op that touches memory or has a guard.
    fn op(&mut self, site: &Site<'_, 'l>, block: &'l Block, op: &Op, registers: &Registers<'_>);

    /// They have started bulk copies or a `wgmma`.
    fn moved(&mut self, site: &Site<'_, 'l>, block: &'l Block, op: &Op, volume: Volume);

    /// They have run `block`, and those in `leaving` are about to take its exit.
    fn block(
        &mut self,
        site: &Site<'_, 'l>,
        block: &'l Block,
        leaving: Mask,
        registers: &Registers<'_>,
    );
}

/// A meter, with where the ops are that it is to hear of.
pub(super) struct Metering<'a, 'm, 'l> {
    pub(super) meter: &'a mut (dyn Meter<'l> + 'm),
    pub(super) site: Site<'a, 'l>,
    pub(super) block: &'l Block,
}

impl Metering<'_, '_, '_> {
    #[inline(always)]
    pub(super) fn tell(&mut self, op: &Op, registers: &Registers<'_>) {
        if op.guard.is_some() || op.action.touches_memory() {
            self.meter.op(&self.site, self.block, op, registers);
        }
    }
}

/// Makes the meter of each core.
pub(crate) type Meters<'a, 'l> = &'a (dyn Fn() -> Box<dyn Meter<'l> + 'a> + Sync);
