//! The events that the machine sends to the profiler. Unlike an [`Observer`](super::Observer), a
//! meter cannot stop a launch, and memory accesses keep their fast path under a meter.

use super::events::Volume;
use super::observer::Site;
use super::registers::Registers;
use crate::lanes::Mask;
use crate::program::{Block, Op};

/// Receives profiling events. Each core has its own meter.
pub(crate) trait Meter<'l> {
    /// Called before the lanes run an op that accesses memory or has a guard.
    fn op(&mut self, site: &Site<'_, 'l>, block: &'l Block, op: &Op, registers: &Registers<'_>);

    /// Called after the lanes have started bulk copies or a `wgmma`.
    fn moved(&mut self, site: &Site<'_, 'l>, block: &'l Block, op: &Op, volume: Volume);

    /// Called after the lanes have run `block`. The lanes in `leaving` are about to take its exit.
    fn block(
        &mut self,
        site: &Site<'_, 'l>,
        block: &'l Block,
        leaving: Mask,
        registers: &Registers<'_>,
    );
}

/// A meter, with the site and the basic block of the ops that are reported to it.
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

/// A factory that creates each core's meter.
pub(crate) type Meters<'a, 'l> = &'a (dyn Fn() -> Box<dyn Meter<'l> + 'a> + Sync);
