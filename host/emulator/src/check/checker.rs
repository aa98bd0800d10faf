//! The single observer of a launch, which forwards each event to the enabled checks.

use std::ops::Range;

use super::race::Races;
use super::streams::{History, Stamp};
use super::values::Values;
use crate::fault::{Fault, Trap};
use crate::lanes::{Mask, Words};
use crate::machine::{
    self, Attention, BulkMove, Gathering, Handshake, Launch, Location, Meters, Observer, Registers,
    SharedFactor, Site, Touch,
};
use crate::program::{Block, Function, Ordering, Register, Step};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Selection {
    pub(crate) race: bool,
    pub(crate) init: bool,
    pub(crate) nan: bool,
}

/// Runs a launch under `checks`. With `tracks_writes`, it also records which bytes the launch
/// initialises, for later launches to check against.
pub(crate) fn run<'l>(
    launch: &'l Launch<'l>,
    checks: Selection,
    tracks_writes: bool,
    history: &'l History,
    stamp: &'l Stamp,
    meters: Option<Meters<'_, 'l>>,
) -> Result<(), Box<Fault>> {
    let attention = match checks {
        Selection { init: true, .. } | Selection { nan: true, .. } => Attention::Steps,
        _ if checks.race || tracks_writes => Attention::Accesses,
        _ => Attention::Blocks,
    };
    let checker =
        || Checker { attention, races: None, values: Values::new(launch, checks.init, checks.nan) };
    if !checks.race {
        return machine::run(launch, &mut checker(), Some(&|work| work(&mut checker())), meters);
    }

    // The race check needs one observer to see every block, so the launch runs on one thread.
    let mut checker = Checker { races: Some(Races::new(launch, history, stamp)), ..checker() };
    machine::run(launch, &mut checker, None, meters)?;
    checker.races.into_iter().for_each(Races::finish);
    Ok(())
}

struct Checker<'l> {
    attention: Attention,
    races: Option<Races<'l>>,
    values: Values<'l>,
}

impl<'l> Observer<'l> for Checker<'l> {
    fn attention(&self) -> Attention {
        self.attention
    }

    fn block_starts(&mut self, seat: usize, block: u64) {
        self.values.start_block(seat);
        if let Some(races) = &mut self.races {
            races.start_block(seat, block);
        }
    }

    fn block_ends(&mut self, seat: usize) -> Result<(), Box<Fault>> {
        self.races.as_mut().map_or(Ok(()), |races| races.end_block(seat))
    }

    fn function_starts(
        &mut self,
        site: &Site<'_, 'l>,
        function: &'l Function,
        range: Range<usize>,
    ) {
        self.values.start_function(site, function, range);
    }

    fn value_passes(&mut self, site: &Site<'_, 'l>, from: Location, to: Location) {
        self.values.pass(site, from, to);
    }

    fn skips_steps(&mut self, site: &Site<'_, 'l>, block: &'l Block) -> bool {
        self.values.follow_at_once(site, block)
    }

    fn needs_steps(&self) -> bool {
        self.values.has_loaded_undefined()
    }

    fn steps(
        &mut self,
        site: &Site<'_, 'l>,
        block: &'l Block,
        steps: Range<usize>,
        registers: &Registers<'_>,
    ) -> Result<(), Box<Trap>> {
        self.values.follow(site, block, steps, registers)
    }

    fn access(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        touch: &Touch<'_>,
    ) -> Result<(), Box<Trap>> {
        if let Some(races) = &mut self.races {
            races.access(site, step, touch)?;
        }
        self.values.access(site, step, touch)
    }

    fn fence(&mut self, site: &Site<'_, 'l>, ordering: Ordering, mask: Mask) {
        if let Some(races) = &mut self.races {
            races.fence(site, ordering, mask);
        }
    }

    fn shuffle(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        to: Register,
        sources: &Words,
        group: Mask,
    ) {
        self.values.shuffle(site, step, to, sources, group);
    }

    fn handshake(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        handshake: Handshake,
        lanes: Mask,
    ) {
        if let Some(races) = &mut self.races {
            races.shake(site, step, handshake, lanes);
        }
        self.values.shake(site, handshake);
    }

    fn bulk_copy(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        copy: &BulkMove<'_>,
    ) -> Result<(), Box<Trap>> {
        if let Some(races) = &mut self.races {
            races.sweep(site, step, &copy.from)?;
            races.sweep(site, step, &copy.to)?;
        }
        self.values.copy(site, step, copy)
    }

    fn shared_factor(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        factor: &SharedFactor<'_>,
    ) -> Result<(), Box<Trap>> {
        if let Some(races) = &mut self.races {
            races.sweep(site, step, &factor.sweep)?;
        }
        self.values.read_factor(site, step, factor);
        Ok(())
    }

    fn threads_meet(&mut self, seat: usize, gathering: Gathering) {
        if let Some(races) = &mut self.races {
            races.meet(seat, gathering);
        }
    }
}
