//! Tracks undefined values through bulk copies, and through the operands that `wgmma` reads from
//! shared memory.

use std::ops::Range;

use super::matrix::spoil_lines;
use super::state::{Seat, Values};
use super::taint::Taint;
use crate::fault::{Cause, Trap};
use crate::lanes::ALL;
use crate::machine::{BulkMove, Handshake, SharedFactor, Site, Sweep};
use crate::memory::{Marks, Name, Region};
use crate::program::{Access, Effect, Step};
use crate::swizzle::CHUNK;

impl<'l> Values<'l> {
    pub(in crate::check) fn shake(&mut self, site: &Site<'_, 'l>, handshake: Handshake) {
        match handshake {
            Handshake::CommitProducts => self.warp(site).accumulators.commit(),
            Handshake::AwaitProducts(groups) => self.warp(site).accumulators.finish(groups),
            _ => {}
        }
    }

    /// Tracks a bulk copy: unwritten bytes stay unwritten at the destination. In global memory this
    /// is allowed only for padding, so a wholly unwritten chunk is a fault.
    pub(in crate::check) fn copy(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        BulkMove { from, to }: &BulkMove<'_>,
    ) -> Result<(), Box<Trap>> {
        self.make_marks(site, &from.region);
        self.make_marks(site, &to.region);
        let (source, destination) =
            (marks(&self.seats, site, &from.region), marks(&self.seats, site, &to.region));
        if let (Some(source), Name::Global(_)) = (source, to.region.name) {
            let mut chunks = from.runs.iter().flat_map(|run| {
                run.clone().step_by(CHUNK).map(|start| start..run.end.min(start + CHUNK))
            });
            if let Some(chunk) = chunks.find(|chunk| !source.any(chunk.clone())) {
                self.read_in_vain(site, step, from, chunk).refuse(site, step)?;
            }
        }
        let Some(destination) = destination.filter(|_| to.effect == Effect::Write) else {
            return Ok(());
        };
        for (index, run) in to.runs.iter().enumerate() {
            match from.runs.get(index) {
                Some(origin) => destination.copy(run.start, source, origin.clone()),
                None => destination.set(run.clone(), true),
            }
        }
        Ok(())
    }

    pub(in crate::check) fn read_factor(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        factor: &SharedFactor<'_>,
    ) {
        if !factor.is_finite {
            self.running.floats = None;
        }
        let sweep = &factor.sweep;
        self.make_marks(site, &sweep.region);
        let Some(written) = marks(&self.seats, site, &sweep.region) else { return };
        let unwritten = Vec::from_iter(
            sweep.runs.iter().zip(factor.lines).filter(|(run, _)| !written.all((*run).clone())),
        );
        if let Some(&(first, _)) = unwritten.first() {
            let cause = self.read_in_vain(site, step, sweep, first.clone());
            // In a transposed operand, a run spans several rows or columns, and each owns one part.
            let lines = unwritten.iter().flat_map(|&(run, lines)| {
                let (start, width) = (run.start, run.len() / lines.len());
                lines
                    .clone()
                    .zip((start..).step_by(width))
                    .filter(move |&(_, part)| !written.all(part..part + width))
            });
            let lines = lines.map(|(line, _)| line).collect();
            spoil_lines(factor.product, factor.role, &lines, &cause, &mut self.warp(site).taints);
        }
    }

    /// Returns the taint for a read of the unwritten bytes in `run`.
    fn read_in_vain(
        &self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        sweep: &Sweep<'_>,
        run: Range<usize>,
    ) -> Taint {
        let stored = match sweep.region.name {
            Name::Shared(region, _) => self.seats[site.seat()].stored.find(region, run.start),
            _ => None,
        };
        let unwritten = |_| Cause::Unwritten {
            access: Access::weak(Effect::Read, run.len() as u8),
            place: sweep.region.place(run.start),
        };
        match stored.filter(|taint| taint.source.is_some()) {
            Some(taint) => Taint { lanes: ALL, quiet: 0, source: taint.source.clone() },
            None => Taint::new(1 << sweep.lane, site, step, unwritten),
        }
    }

    fn make_marks(&mut self, site: &Site<'_, 'l>, region: &Region<'_>) {
        if let Some((seat, index)) = site.home_of(region).filter(|_| self.checks_init) {
            self.seats[seat].shared[index].get_or_insert_with(|| Marks::new(region.bytes()));
        }
    }
}

/// Returns the bitmap of the region's written bytes, or `None` if all of them count as written.
fn marks<'a>(seats: &'a [Seat], site: &Site<'_, '_>, region: &Region<'a>) -> Option<&'a Marks> {
    match region.name {
        Name::Global(allocation) => allocation.written.as_ref(),
        _ => site.home_of(region).and_then(|(seat, index)| seats[seat].shared[index].as_ref()),
    }
}
