//! Checks that a block's shared memory exists for as long as other blocks and engines use it.

use std::collections::BTreeMap;

use super::clock::Clock;
use super::moment::{Actor, Moment};
use super::order::Order;
use crate::fault::{Cause, Fault};
use crate::lanes::{ALL, Mask, first_lane};
use crate::machine::Launch;
use crate::program::{Access, Origin};

/// The accesses by other blocks and by engines to one running block's shared memory.
#[derive(Default)]
pub(super) struct Visitors<'l> {
    /// The last access of each visitor, keyed by block, warp or engine, and lanes.
    visits: BTreeMap<(u32, u16, Mask), Visit<'l>>,
    /// Whether a thread has passed the cluster's barrier, and so knows that the other blocks have
    /// started.
    pub(super) has_met_cluster: bool,
    pub(super) has_ended: bool,
}

/// One access to a block's shared memory, by another block or by an engine.
pub(super) struct Visit<'l> {
    /// The event that the owning block must synchronise with before it exits.
    pub(super) moment: Moment,
    /// The lanes that made or started the access.
    pub(super) actor: Actor,
    pub(super) access: Access,
    pub(super) origin: &'l Origin,
    /// Whether the visitor's warp has since arrived at the cluster's barrier. Such an arrival ends
    /// a visit even without a release.
    pub(super) has_left: bool,
}

impl<'l> Visitors<'l> {
    pub(super) fn add(&mut self, visit: Visit<'l>) {
        self.visits.insert((visit.moment.block, visit.moment.warp, visit.actor.lanes), visit);
    }

    /// Notes that `actor` arrives at the cluster's barrier. An arrival does not wait for copies.
    pub(super) fn note_arrival(&mut self, actor: Actor) {
        for visit in self.visits.values_mut() {
            let is_its = (visit.actor.seat, visit.actor.warp) == (actor.seat, actor.warp);
            visit.has_left |=
                is_its && (!visit.moment.is_of_engine() || visit.access.ordering().is_some());
        }
    }

    pub(super) fn pass_cluster_barrier(&mut self) {
        self.has_met_cluster = true;
        self.visits.retain(|_, visit| !visit.has_left);
    }

    /// Called when the block in `seat` ends. Fails unless, for each visit, one of the block's
    /// threads has acquired or observed it.
    pub(super) fn check_exit(
        &self,
        seat: usize,
        order: &Order,
        launch: &Launch<'_>,
    ) -> Result<(), Box<Fault>> {
        if self.visits.is_empty() {
            return Ok(());
        }
        let mut known = Clock::default();
        for (_, knowledge) in order.seats[seat].warps.iter().flat_map(|warp| warp.groups.of(ALL)) {
            known.join(&knowledge.acquired);
            known.join(&knowledge.observed.block);
        }
        for &Visit { moment, actor, access, origin, .. } in self.visits.values() {
            let unknown = moment.unknown_to(&known.all, actor.lanes);
            if unknown == 0 {
                continue;
            }
            let rank = seat - order.cluster(seat).start;
            let cause = if actor.seat == seat {
                Cause::Abandoned(access.effect)
            } else {
                Cause::AbsentBlock { access, rank, state: "may exit first" }
            };
            return Err(Box::new(Fault {
                kernel: launch.kernel.name.clone(),
                cause,
                origin: origin.clone(),
                thread: launch.shape.thread_index(actor.warp, first_lane(unknown)),
                block: launch.shape.block_index(order.seats[actor.seat].block.into()),
            }));
        }
        Ok(())
    }
}
