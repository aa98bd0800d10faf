//! How `mbarrier`s, the cluster's barrier, proxy fences and waits for engines order accesses.

use super::clock::Clock;
use super::engines::{Gate, copies_of, products_of};
use super::moment::{Actor, Moment};
use super::order::Order;
use super::trie::{Time, Who};
use crate::lanes::{LANES, first_lane, lanes};
use crate::machine::{BarrierId, Engine, Handshake};
use crate::program::{Effect, Proxied, WARPGROUP};

impl Order {
    /// Applies a synchronisation event to the vector clocks.
    pub(super) fn shake(&mut self, actor: Actor, handshake: Handshake) {
        let (now, first) = (self.tick(actor.seat), self.cluster(actor.seat).start);
        self.seats[actor.seat].has_knowledge = true;
        match handshake {
            Handshake::Init(barrier) => *self.gate(actor, barrier) = Gate::default(),
            Handshake::Arrive { barrier, releases } => {
                let released = self.released(actor, releases, now);
                self.gate(actor, barrier).gathered.join(&released);
            }
            Handshake::Complete(barrier) => {
                let Moment { block, warp: engine, .. } = self.moment_at(actor, barrier);
                let gate = self.gate(actor, barrier);
                gate.gathered.all.learn(Who::warp(block, engine.into()), now);
                gate.passed = gate.gathered.clone();
            }
            Handshake::Pass { barrier, acquires, .. } => {
                let passed = self.gate(actor, barrier).passed.clone();
                self.receive(actor, &passed, acquires);
            }
            Handshake::ArriveInCluster { releases } => {
                let released = self.released(actor, releases, now);
                self.seats[first].engines.cluster.gathered.join(&released);
            }
            Handshake::PassInCluster => {
                let passed = self.seats[first].engines.cluster.passed.clone();
                self.receive(actor, &passed, true);
            }
            Handshake::FenceProxy(proxied) => self.fence_proxy(actor, proxied, now),
            Handshake::CommitBulk => self.commit_copies(actor, now),
            Handshake::AwaitBulk { newest, only_reads } => {
                self.await_copies(actor, newest, only_reads)
            }
            Handshake::CommitProducts => {
                let seat = &mut self.seats[actor.seat];
                let mut group = seat.past(actor.warp, actor.lanes, now);
                group.all.learn(Who::warp(seat.block, products_of(actor.warp)), now);
                seat.engines.products.entry(actor.warp).or_default().commit(group);
            }
            Handshake::AwaitProducts(count) => self.await_products(actor, count),
        }
    }

    /// Notes that `engine` starts an access for the single lane of `actor`, and returns the moment
    /// of that access.
    pub(super) fn start(&mut self, actor: Actor, engine: Engine, effect: Effect) -> Moment {
        self.seats[actor.seat].has_knowledge = true;
        let engine = match engine {
            Engine::Products => products_of(actor.warp),
            Engine::Group => {
                copies_of(actor.warp * LANES + first_lane(actor.lanes), effect == Effect::Read)
            }
            Engine::Barrier(barrier) => {
                // Whoever waits for the copy is also ordered after all that precedes the copy.
                let now = self.tick(actor.seat);
                let past = self.released(actor, true, now);
                self.gate(actor, barrier).gathered.join(&past);
                return self.moment_at(actor, barrier);
            }
        };
        Moment { warp: engine as u16, ..self.moment(actor) }
    }

    /// Returns the current moment of the engine whose copies signal `barrier`.
    pub(super) fn moment_at(&mut self, actor: Actor, barrier: BarrierId) -> Moment {
        let seat = self.cluster(actor.seat).start + barrier.rank;
        let (warp, _) = self.seats[seat].engines.barrier(barrier.address);
        self.moment(Actor { seat, warp, ..actor })
    }

    fn gate(&mut self, actor: Actor, barrier: BarrierId) -> &mut Gate {
        let seat = self.cluster(actor.seat).start + barrier.rank;
        self.seats[seat].engines.barrier(barrier.address).1
    }

    /// Returns the clock that an arrival releases. An arrival without release semantics of its own
    /// passes on only what an earlier fence has released.
    fn released(&self, actor: Actor, is_own_fence: bool, now: Time) -> Clock {
        let seat = &self.seats[actor.seat];
        if is_own_fence {
            return seat.past(actor.warp, actor.lanes, now);
        }
        let mut fenced = Clock::default();
        for (_, knowledge) in seat.warps[actor.warp].groups.of(actor.lanes) {
            fenced.join(&knowledge.fenced.block);
        }
        fenced
    }

    fn receive(&mut self, actor: Actor, clock: &Clock, acquires: bool) {
        for (_, knowledge) in self.seats[actor.seat].warps[actor.warp].groups.of_mut(actor.lanes) {
            if acquires {
                knowledge.acquired.join(clock)
            } else {
                knowledge.observed.block.join(clock)
            }
        }
    }

    fn fence_proxy(&mut self, actor: Actor, proxied: Proxied, now: Time) {
        let seat = &mut self.seats[actor.seat];
        let own_past = seat.own_past(actor.warp, now);
        for (lanes, knowledge) in seat.warps[actor.warp].groups.of_mut(actor.lanes) {
            knowledge.acquired = own_past.added_to(&knowledge.acquired, lanes);
            knowledge.acquired.fence_proxy(proxied);
        }
    }

    fn commit_copies(&mut self, actor: Actor, now: Time) {
        let seat = &mut self.seats[actor.seat];
        for thread in lanes(actor.lanes).map(|lane| actor.warp * LANES + lane) {
            let mut has_read = Clock::default();
            has_read.all.learn(Who::warp(seat.block, copies_of(thread, true)), now);
            let mut has_ended = has_read.clone();
            has_ended.all.learn(Who::warp(seat.block, copies_of(thread, false)), now);
            seat.engines.copies.entry(thread).or_default().commit([has_read, has_ended]);
        }
    }

    fn await_copies(&mut self, actor: Actor, newest: u32, only_reads: bool) {
        let mut ended = Clock::default();
        for lane in lanes(actor.lanes) {
            let groups = self.seats[actor.seat].engines.copies.get(&(actor.warp * LANES + lane));
            if let Some([has_read, has_ended]) =
                groups.and_then(|groups| groups.before_newest(newest))
            {
                ended.join(if only_reads { has_read } else { has_ended });
            }
        }
        self.receive(actor, &ended, true);
    }

    /// A wait covers the `wgmma`s of the whole warpgroup. CUTLASS relies on this: one thread waits,
    /// and then frees the pipeline stage for all.
    fn await_products(&mut self, actor: Actor, count: u32) {
        let (first, mut ended) = (actor.warp / WARPGROUP * WARPGROUP, Clock::default());
        let of_warps = self.seats[actor.seat].engines.products.range(first..first + WARPGROUP);
        for group in of_warps.filter_map(|(_, groups)| groups.up_to(count)) {
            ended.join(group);
        }
        self.receive(actor, &ended, true);
    }
}
