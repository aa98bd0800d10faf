//! The happens-before relation of PTX's memory model.
//!
//! Barriers order the threads that meet at them. Otherwise one thread must release, with a fence
//! and then a strong write, and another must acquire, with a strong read and then a fence. An
//! access with `.release` or `.acquire` is its own fence. Between two blocks, all four operations
//! need device scope.
//!
//! Lanes that synchronise in the same instruction count as one thread: each acquires what any of
//! them acquires.

use std::ops::Range;

use super::clock::Clock;
use super::grid_barrier::GridBarrier;
use super::knowledge::{Audience, Groups, Knowledge, Scoped};
use super::moment::{Actor, Moment};
use super::releases::{Places, Releases};
use super::seat::{Seat, Warp};
use super::trie::{Time, Who};
use crate::lanes::{ALL, Mask, first_lane, lanes};
use crate::machine::Gathering;
use crate::program::{Effect, Ordering, Scope};

pub(super) struct Order {
    now: Time,
    blocks_in_cluster: usize,
    pub(super) seats: Vec<Seat>,
    /// For each block, the time from which its events were never released, so no other block can
    /// acquire them. It is `Time::MAX` until the block's cluster ends.
    private_from: Vec<Time>,
    releases: Releases,
    grid_barrier: Option<GridBarrier>,
}

impl Order {
    pub(super) fn new(blocks_in_cluster: usize, grid_barrier: Option<GridBarrier>) -> Self {
        let (seats, private_from, releases) = Default::default();
        Self { now: 0, blocks_in_cluster, seats, private_from, releases, grid_barrier }
    }

    pub(super) fn start_block(&mut self, seat: usize, block: u32, warps: usize) {
        self.seats.resize_with(self.seats.len().max(seat + 1), Seat::default);
        self.private_from.resize(self.private_from.len().max(block as usize + 1), Time::MAX);
        let seat = &mut self.seats[seat];
        if seat.has_knowledge || seat.warps.is_empty() || self.blocks_in_cluster > 1 {
            *seat = Seat::default();
            seat.warps.resize_with(warps, || Warp { met: 0, groups: Groups::new() });
        }
        seat.warps.iter_mut().for_each(|warp| warp.met = 0);
        (seat.block, seat.met) = (block, 0);
    }

    /// Returns the seats of the cluster that contains `seat`.
    pub(super) fn cluster(&self, seat: usize) -> Range<usize> {
        let first = seat - seat % self.blocks_in_cluster;
        first..first + self.blocks_in_cluster
    }

    /// Sets `private_from` for each block of a cluster that has ended. All get the cluster's latest
    /// release, because any block may have released another block's events.
    pub(super) fn end_cluster(&mut self, seats: Range<usize>) {
        let seats = &self.seats[seats];
        let released = seats.iter().map(|seat| seat.released).max().unwrap_or(0);
        for seat in seats {
            self.private_from[seat.block as usize] = released;
        }
    }

    fn audience(&self, scope: Scope) -> Audience {
        Audience {
            cluster: scope >= Scope::Cluster && self.blocks_in_cluster > 1,
            device: scope == Scope::Device,
        }
    }

    pub(super) fn moment(&self, actor: Actor) -> Moment {
        Moment { time: self.now, block: self.seats[actor.seat].block, warp: actor.warp as u16 }
    }

    /// When any thread of the block last synchronised. A thread's accesses since then are all
    /// ordered in the same way, so they can share a record.
    pub(super) fn last_synchronised(&self, seat: usize) -> Time {
        self.seats[seat].synchronised
    }

    pub(super) fn has_ended(&self, block: u32) -> bool {
        self.private_from[block as usize] != Time::MAX
    }

    /// Whether `moment` can never happen before any future access, because its block has ended
    /// without releasing it.
    #[inline]
    pub(super) fn is_lost(&self, moment: Moment) -> bool {
        moment.time >= self.private_from[moment.block as usize]
    }

    /// The happens-before test. Returns a lane of `actor` and a lane of `theirs` such that the
    /// second's event at `moment` does not happen before the first's current point, if any.
    #[inline]
    pub(super) fn unordered(
        &self,
        actor: Actor,
        moment: Moment,
        theirs: Mask,
    ) -> Option<(usize, usize)> {
        let seat = &self.seats[actor.seat];
        let warp = &seat.warps[actor.warp];
        let is_own_warp = moment.block == seat.block && usize::from(moment.warp) == actor.warp;
        let is_own_thread = theirs == actor.lanes && theirs.is_power_of_two();
        if moment.block == seat.block && moment.time < seat.met && !moment.is_of_engine()
            || is_own_warp && (is_own_thread || moment.time < warp.met)
        {
            return None;
        }
        warp.groups.of(actor.lanes).find_map(|(own, knowledge)| {
            let mut unknown = lanes(moment.unknown_to(&knowledge.acquired.all, theirs));
            unknown.find_map(|their| {
                let others = own & !(Mask::from(is_own_warp) << their);
                (others != 0).then(|| (first_lane(others), their))
            })
        })
    }

    /// Whether `actor` has observed a release of the access at `moment`, so that only an acquiring
    /// fence is missing.
    pub(super) fn has_observed(&self, actor: Actor, moment: Moment, theirs: Mask) -> bool {
        let mut groups = self.seats[actor.seat].warps[actor.warp].groups.of(actor.lanes);
        groups.any(|(_, Knowledge { observed, .. })| {
            let clocks = [&observed.block, &observed.cluster, &observed.device];
            clocks.into_iter().fold(theirs, |unknown, clock| moment.unknown_to(&clock.all, unknown))
                == 0
        })
    }

    /// Whether a proxy fence lies between the access at `moment` and the single lane of `actor`.
    pub(super) fn is_proxied(
        &self,
        actor: Actor,
        moment: Moment,
        theirs: Mask,
        is_global: bool,
    ) -> bool {
        let mut groups = self.seats[actor.seat].warps[actor.warp].groups.of(actor.lanes);
        groups.all(|(_, Knowledge { acquired, .. })| {
            acquired.proxied(is_global).is_some_and(|known| moment.unknown_to(known, theirs) == 0)
        })
    }

    pub(super) fn tick(&mut self, seat: usize) -> Time {
        self.now += 1;
        self.seats[seat].synchronised = self.now;
        self.now
    }

    pub(super) fn fence(&mut self, actor: Actor, ordering: Ordering) {
        let (now, audience) = (self.tick(actor.seat), self.audience(ordering.scope));
        let seat = &mut self.seats[actor.seat];
        let own_past = seat.own_past(actor.warp, now);
        seat.has_knowledge = true;
        if ordering.releases && audience.device {
            seat.released = now;
        }
        for (lanes, knowledge) in seat.warps[actor.warp].groups.of_mut(actor.lanes) {
            if ordering.acquires {
                knowledge.acquire(&knowledge.observed.clone(), audience);
            }
            if ordering.releases {
                knowledge.fenced.set(own_past.added_to(&knowledge.acquired, lanes), audience);
            }
        }
    }

    /// Does the release and acquire of a strong access. Only an access that `is_global` can
    /// synchronise beyond its cluster. `looks` says whether the thread uses the value it read.
    pub(super) fn synchronise(
        &mut self,
        actor: Actor,
        effect: Effect,
        ordering: Ordering,
        is_global: bool,
        looks: bool,
        places: impl Fn() -> Places,
    ) {
        let audience = self.audience(if is_global {
            ordering.scope
        } else {
            ordering.scope.min(Scope::Cluster)
        });
        if effect != Effect::Read {
            // Advance the time, so that a later read gets a later timestamp than this write.
            self.now += 1;
            if ordering.releases || self.seats[actor.seat].has_knowledge {
                self.release(actor, audience, ordering.releases, &places());
            }
        }
        if looks
            && (audience.cluster
                || !self.releases.is_empty()
                || !self.seats[actor.seat].releases.is_empty())
        {
            self.observe(actor, audience, ordering.acquires, &places());
        }
    }

    fn release(&mut self, actor: Actor, audience: Audience, is_own_fence: bool, places: &Places) {
        let now = if is_own_fence { self.tick(actor.seat) } else { self.now };
        let (first, seat) = (self.cluster(actor.seat).start, &mut self.seats[actor.seat]);
        seat.has_knowledge = true;
        if is_own_fence && audience.device {
            seat.released = now;
        }
        let mut released = Scoped::default();
        if is_own_fence {
            released.set(seat.past(actor.warp, actor.lanes, now), audience);
        }
        for (_, knowledge) in seat.warps[actor.warp].groups.of(actor.lanes) {
            released.join(&knowledge.fenced);
        }
        seat.releases.publish(places, &released.block);
        if audience.cluster {
            self.seats[first].cluster_releases.publish(places, &released.cluster);
        }
        let published = match &mut self.grid_barrier {
            Some(barrier) if barrier.region == places.region => barrier.arrive(&released.device),
            _ => audience.device.then_some(&released.device),
        };
        if let Some(clock) = published {
            self.releases.publish(places, clock);
        }
    }

    fn observe(&mut self, actor: Actor, audience: Audience, acquires: bool, places: &Places) {
        let at = |releases: &Releases, is_heard| {
            if is_heard { releases.at(places) } else { Clock::default() }
        };
        let released = Scoped {
            block: self.seats[actor.seat].releases.at(places),
            cluster: at(
                &self.seats[self.cluster(actor.seat).start].cluster_releases,
                audience.cluster,
            ),
            device: at(&self.releases, audience.device),
        };
        if released.block.is_empty() && released.cluster.is_empty() && released.device.is_empty() {
            return;
        }
        let seat = &mut self.seats[actor.seat];
        seat.has_knowledge = true;
        for (_, knowledge) in seat.warps[actor.warp].groups.of_mut(actor.lanes) {
            if acquires {
                knowledge.acquire(&released, audience)
            } else {
                knowledge.observed.join(&released)
            }
        }
    }

    /// Applies a barrier. The threads that meet also share their fences and the releases that they
    /// have observed, so one thread can release or acquire for all.
    pub(super) fn meet(&mut self, seat: usize, gathering: Gathering) {
        let now = self.tick(seat);
        let seat = &mut self.seats[seat];
        let mut pool = Knowledge::default();
        match gathering {
            Gathering::Lanes { warp, lanes, is_whole } => {
                if is_whole {
                    seat.warps[warp].met = now;
                } else {
                    seat.has_knowledge = true;
                    pool.acquired = seat.own_past(warp, now).added_to(&pool.acquired, lanes);
                }
                if seat.has_knowledge {
                    seat.warps[warp].groups.contribute(lanes, &mut pool);
                    seat.warps[warp].groups.assign(lanes, &pool);
                }
            }
            Gathering::Arrival { barrier, warp } => {
                seat.has_knowledge = true;
                seat.warps[warp].groups.contribute(ALL, &mut seat.arrivals[barrier]);
                seat.arrivals[barrier].acquired.all.learn(Who::warp(seat.block, warp), now);
            }
            Gathering::Cluster => {
                seat.engines.cluster.passed = seat.engines.cluster.gathered.clone()
            }
            Gathering::Warps { is_whole: true, .. } if !seat.has_knowledge => seat.met = now,
            Gathering::Warps { barrier, warps, is_whole } => {
                seat.has_knowledge = true;
                pool = std::mem::take(&mut seat.arrivals[barrier]);
                for warp in lanes(warps) {
                    seat.warps[warp].groups.contribute(ALL, &mut pool);
                    if !is_whole {
                        pool.acquired.all.learn(Who::warp(seat.block, warp), now);
                    }
                }
                lanes(warps).for_each(|warp| seat.warps[warp].groups.assign(ALL, &pool));
                if is_whole {
                    seat.met = now;
                }
            }
        }
    }
}
