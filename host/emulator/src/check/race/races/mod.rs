//! The race detector's state for one launch, and its entry points.

mod engines;
mod threads;

use std::sync::Arc;

use super::backlog::Backlog;
use super::collector::Collector;
use super::crowd::Crowd;
use super::grid_barrier::GridBarrier;
use super::kind::Kind;
use super::log::{Log, Record};
use super::moment::Actor;
use super::order::Order;
use super::releases::RegionKey;
use super::report::Reporter;
use super::shadow::Shadow;
use super::visitors::{self, Visitors};
use crate::address::MAX_REGIONS;
use crate::check::streams::{Footprint, History, Stamp, Use};
use crate::fault::{Cause, Fault, Trap};
use crate::lanes::{Mask, first_lane};
use crate::machine::{Gathering, Handshake, Launch, Site};
use crate::memory::{Name, Region};
use crate::program::{Ordering, Step};

/// The log size that triggers the first garbage collection.
const FIRST_COLLECTION: usize = 1 << 15;

/// Up to this many links, garbage collection never evicts entries to a `Crowd`.
const ROOMY_LINKS: usize = 1 << 16;

pub(in crate::check) struct Races<'l> {
    launch: &'l Launch<'l>,
    history: &'l History,
    stamp: &'l Stamp,
    order: Order,
    log: Log<'l>,
    next_collection: usize,
    /// Whether the lists have grown so long that collections evict the entries of finished blocks
    /// to a `Crowd`.
    is_crowded: bool,
    /// The buffers touched so far, sorted by address.
    global: Vec<Buffer<'l>>,
    /// Indexed by seat, then by region.
    shared: Vec<Vec<Option<Box<Memory>>>>,
    /// Indexed by seat.
    visitors: Vec<Visitors<'l>>,
    reporter: Reporter<'l>,
}

/// The recorded and the deferred accesses to one region.
#[derive(Default)]
struct Memory {
    shadow: Shadow,
    backlog: Backlog,
}

/// Where a region's `Memory` is stored in `Races`.
#[derive(Clone, Copy)]
enum Home {
    /// An index into `Races::global`.
    Global(usize),
    Shared {
        seat: usize,
        region: usize,
    },
}

struct Buffer<'l> {
    address: u64,
    memory: Box<Memory>,
    crowd: Crowd<'l>,
    /// The uses of this buffer by other streams that are not ordered before this launch.
    others: Vec<Arc<Use>>,
}

impl<'l> Races<'l> {
    pub(in crate::check) fn new(
        launch: &'l Launch<'l>,
        history: &'l History,
        stamp: &'l Stamp,
    ) -> Self {
        let (global, shared, visitors) = Default::default();
        Self {
            launch,
            history,
            stamp,
            order: Order::new(launch.shape.blocks_in_cluster(), GridBarrier::of(launch)),
            log: Log::new(),
            next_collection: FIRST_COLLECTION,
            is_crowded: false,
            global,
            shared,
            visitors,
            reporter: Reporter::new(launch.shape),
        }
    }

    pub(in crate::check) fn start_block(&mut self, seat: usize, block: u64) {
        self.order.start_block(seat, block as u32, self.launch.shape.warps());
        let regions = || self.launch.program.shared.iter().map(|_| None).collect();
        self.shared.resize_with(self.shared.len().max(seat + 1), regions);
        self.clear_shared(seat, &[]);
        self.visitors.resize_with(self.shared.len(), Visitors::default);
        self.visitors[seat] = Visitors::default();
    }

    pub(in crate::check) fn end_block(&mut self, seat: usize) -> Result<(), Box<Fault>> {
        self.visitors[seat].check_exit(seat, &self.order, self.launch)?;
        self.visitors[seat].has_ended = true;
        let cluster = self.order.cluster(seat);
        if self.visitors[cluster.clone()].iter().all(|each| each.has_ended) {
            self.order.end_cluster(cluster.clone());
            for Buffer { memory, .. } in &mut self.global {
                for seat in cluster.clone() {
                    memory.backlog.end_block(seat, &mut memory.shadow, &mut self.log, &self.order);
                }
            }
        }
        Ok(())
    }

    fn clear_shared(&mut self, seat: usize, kept: &[Kind]) {
        for &region in &self.launch.kernel.shared {
            if let Some(Memory { shadow, backlog }) = self.shared[seat][region].as_deref_mut() {
                if backlog.kind().is_some_and(|kind| kept.contains(&kind)) {
                    backlog.enter(shadow, &mut self.log, &self.order);
                }
                shadow.clear(kept);
                backlog.clear();
            }
        }
    }

    pub(in crate::check) fn meet(&mut self, seat: usize, gathering: Gathering) {
        use Kind::{EngineRead, EngineWrite, InFlight, StrongWrite, Write};
        self.order.meet(seat, gathering);
        // After a block-wide barrier, earlier shared-memory accesses can be forgotten. But the
        // barrier orders nothing for other blocks or for engines, and it is not a proxy fence.
        if let Gathering::Warps { is_whole: true, .. } = gathering
            && self.launch.shape.blocks_in_cluster() == 1
        {
            let with_engines = [InFlight, EngineRead, EngineWrite, Write, StrongWrite];
            self.clear_shared(
                seat,
                if self.launch.kernel.uses_async_proxy { &with_engines } else { &[InFlight] },
            );
        }
    }

    pub(in crate::check) fn shake(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        handshake: Handshake,
        lanes: Mask,
    ) {
        let actor = Actor { seat: site.seat(), warp: site.warp(), lanes };
        self.order.shake(actor, handshake);
        match handshake {
            Handshake::Pass { is_stale, .. } => {
                self.reporter
                    .note_wait(self.order.moment(actor), is_stale.then(|| site.nearest_line(step)));
            }
            Handshake::ArriveInCluster { .. } => {
                for host in &mut self.visitors[self.order.cluster(actor.seat)] {
                    host.note_arrival(actor);
                }
            }
            Handshake::PassInCluster => self.visitors[actor.seat].pass_cluster_barrier(),
            _ => {}
        }
    }

    pub(in crate::check) fn fence(&mut self, site: &Site<'_, 'l>, ordering: Ordering, lanes: Mask) {
        self.order.fence(Actor { seat: site.seat(), warp: site.warp(), lanes }, ordering);
    }

    #[inline(always)]
    fn make_room(&mut self, actor: Actor) -> Result<(), Box<Trap>> {
        if self.log.size() > self.next_collection {
            self.collect();
        }
        if self.log.is_full() {
            Err(Cause::TooLargeToCheck.in_lane(first_lane(actor.lanes)))
        } else {
            Ok(())
        }
    }

    /// Returns `None` for memory in which nothing can race.
    #[inline(always)]
    fn home(&mut self, site: &Site<'_, 'l>, region: &Region<'_>) -> Option<Home> {
        match region.name {
            Name::Global(allocation) => Some(Home::Global(self.buffer(allocation.address))),
            _ => site.home_of(region).map(|(seat, region)| Home::Shared { seat, region }),
        }
    }

    /// Records that `actor` or its engine uses the shared memory of the block in `seat`. Fails if
    /// that block may not have started yet.
    fn visit(&mut self, seat: usize, actor: Actor, record: Record<'l>) -> Result<(), Box<Trap>> {
        let Record { moment, access, origin } = record;
        if seat != actor.seat && !self.visitors[actor.seat].has_met_cluster {
            let rank = seat - self.order.cluster(seat).start;
            return Err(Cause::AbsentBlock { access, rank, state: "may not have started" }
                .in_lane(first_lane(actor.lanes)));
        }
        self.visitors[seat].add(visitors::Visit { moment, actor, access, origin, has_left: false });
        Ok(())
    }

    /// Returns the index in `global` of the buffer at `address`, adding the buffer on first use.
    fn buffer(&mut self, address: u64) -> usize {
        self.global.binary_search_by_key(&address, |buffer| buffer.address).unwrap_or_else(
            |index| {
                let others = self.history.unordered(address, self.stamp);
                self.global.insert(
                    index,
                    Buffer { address, memory: Box::default(), crowd: Crowd::default(), others },
                );
                index
            },
        )
    }

    #[cold]
    fn collect(&mut self) {
        let global = self
            .global
            .iter_mut()
            .map(|Buffer { memory, crowd, .. }| (memory, self.is_crowded.then_some(crowd)));
        let shared = self.shared.iter_mut().flatten().flatten().map(|memory| (memory, None));
        let (mut collector, mut cells) = (Collector::new(&self.log, &self.order), 0);
        for (memory, crowd) in global.chain(shared) {
            cells += collector.copy_shadow(&mut memory.shadow, crowd);
            memory.backlog.replace_records(|record| collector.copy_record(record));
        }
        // If most of the log survived, wait longer: an early collection would only copy it again.
        let growth = if 4 * collector.new.records.len() > 3 * self.log.size() { 4 } else { 2 };
        self.log = collector.new;
        self.is_crowded |= self.log.links.len() > (cells / 4).max(ROOMY_LINKS);
        // Scale the threshold with the work done, so collections take a fixed share of the time.
        self.next_collection = (growth * self.log.size()).max(cells / 4).max(FIRST_COLLECTION);
    }

    /// Adds the launch's accesses to the history, for later checks of races between streams.
    pub(in crate::check) fn finish(self) {
        for Buffer { address, memory, .. } in self.global {
            let shadow = &memory.shadow;
            for kind in Kind::ALL.into_iter().filter(|&kind| !shadow.layer(kind).is_empty()) {
                let footprint = Footprint {
                    writes: kind.writes(),
                    is_strong: kind.is_strong(),
                    ranges: shadow.ranges(kind),
                };
                self.history.add(address, Some(&self.launch.kernel.name), footprint, self.stamp);
            }
        }
    }
}

/// Returns the `Memory` at `home`, with a key that is unique to its region.
#[inline(always)]
fn memory_of<'a>(
    home: Home,
    global: &'a mut [Buffer<'_>],
    shared: &'a mut [Vec<Option<Box<Memory>>>],
) -> (RegionKey, &'a mut Memory) {
    match home {
        Home::Global(index) => (global[index].address, &mut global[index].memory),
        Home::Shared { seat, region } => {
            ((seat * MAX_REGIONS + region) as u64, shared[seat][region].get_or_insert_default())
        }
    }
}
