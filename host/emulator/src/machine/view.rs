//! Memory as one warp sees it: the only way from a kernel's address to the host's memory.

use std::cell::Cell;

use zigkernel_ptx::Space;

use super::contents::Contents;
use super::frame::Frame;
use super::launch::Launch;
use crate::address::{
    LARGEST_CLUSTER, MAX_REGIONS, nearest_region, rank_and_region, region_address, space_name,
    space_of, strayed_from, window,
};
use crate::fault::{Cause, Place, Trap};
use crate::lanes::{ALL, Mask, first_lane};
use crate::memory::{Allocation, Bytes, Cells, GlobalMemory, Name, Octets, Pattern, Region};
use crate::program::{Access, Address, Area, Effect, Reach};

/// The number of entries in each core's cache of allocations.
const RECENT: usize = 16;

/// The memory that all warps on one core share.
pub(super) struct Memory<'l> {
    pub(super) launch: &'l Launch<'l>,
    /// The running block's shared memory, indexed by region. `None` for other kernels' variables.
    pub(super) shared: Vec<Option<Bytes>>,
    /// The blocks of the running cluster, indexed by rank.
    pub(super) members: Vec<Member>,
    rank: usize,
    /// A direct-mapped cache of recently used allocations, indexed by a few bits of the address.
    recent: [Cell<Option<&'l Allocation>>; RECENT],
    /// The highest address accessed so far, indexed like `recent`. A kernel that keeps reaching
    /// higher addresses is making progress, and so is not in an infinite loop.
    furthest: [Cell<u64>; RECENT],
    pub(super) has_gone_further: Cell<bool>,
    pub(super) has_counted: Cell<bool>,
}

/// One block of a cluster, as the other blocks see it.
pub(super) struct Member {
    /// The block's shared memory. Empty while the block runs, because `Memory::shared` then has it.
    pub(super) shared: Vec<Option<Bytes>>,
    pub(super) has_exited: bool,
}

impl<'l> Memory<'l> {
    /// Swaps the shared memory of block `rank` in or out. Call it before and after the block runs.
    pub(super) fn trade_shared(&mut self, rank: usize) {
        std::mem::swap(&mut self.shared, &mut self.members[rank].shared);
        self.rank = rank;
    }

    /// Fast path: checks an access by all 32 lanes to global or shared memory. Returns `None` if
    /// the access does not qualify for [`Octets`].
    #[inline(always)]
    pub(super) fn octets(
        &self,
        address: &Address,
        base: &mut Contents,
        access: Access,
    ) -> Option<Octets<'_>> {
        let (lowest, pattern) = base.pattern(address.is_narrow)?;
        self.octets_at(address, lowest, pattern, access)
    }

    /// Like `octets`, when the base register's `lowest` value and `pattern` are already known.
    #[inline(always)]
    pub(super) fn octets_at(
        &self,
        address: &Address,
        lowest: u64,
        pattern: Pattern,
        access: Access,
    ) -> Option<Octets<'_>> {
        let lowest = address.at(lowest);
        match space_and_window(address.space, lowest) {
            (Space::Shared, window) => {
                self.shared_region(window, lowest)?.check_octets(lowest, pattern, access)
            }
            (Space::Global, _) => Region::of_allocation(self.allocation(lowest)?)
                .check_octets(lowest, pattern, access),
            _ => None,
        }
    }

    /// Adds `value` to the shared-memory word that each of the 32 lanes addresses. Returns `None`
    /// unless all the words are in one variable.
    #[inline(always)]
    pub(super) fn count(&self, address: &Address, base: &mut Contents, value: u32) -> Option<()> {
        let (lowest, spread) = base.spread(address.is_narrow, ALL)?;
        let (lowest, access) = (address.at(lowest), Access::weak(Effect::Atomic, 4));
        self.shared_region(0, lowest)?.check_all(lowest, spread, access, ALL)?.add(value);
        self.has_counted.set(true);
        Some(())
    }

    #[inline(always)]
    fn shared_region(&self, window: u64, address: u64) -> Option<Region<'_>> {
        let index = nearest_region(address.wrapping_sub(window));
        Some(Region::whole(
            window + region_address(index),
            self.shared.get(index)?.as_ref()?,
            Name::Shared(index, self.launch.program),
        ))
    }

    /// Returns the shared-memory region for an address that names a block of the cluster by rank.
    #[inline(never)]
    fn peer_region(&self, window: u64, address: u64) -> Option<Region<'_>> {
        let (number, program) = (nearest_region(address.wrapping_sub(window)), self.launch.program);
        let (Some(rank), index) = rank_and_region(number) else { return None };
        let member =
            self.members.get(rank).filter(|member| !member.has_exited && self.members.len() > 1)?;
        let (shared, name) = if rank == self.rank {
            (&self.shared, Name::Shared(index, program))
        } else {
            (&member.shared, Name::Peer(rank, index, program))
        };
        Some(Region::whole(window + region_address(number), shared.get(index)?.as_ref()?, name))
    }

    /// If `address` points into a block of the cluster that does not exist or has exited, returns
    /// that as the cause of the fault.
    fn absence(&self, space: Option<Space>, address: u64, access: Access) -> Option<Cause> {
        let (space, window) = space_and_window(space, address);
        let blocks = self.members.len();
        let is_meant = space == Space::Shared && (blocks > 1 || access.reach == Reach::Cluster);
        let (rank, _) = rank_and_region(nearest_region(address.wrapping_sub(window)));
        let rank = rank.filter(|&rank| is_meant && rank < LARGEST_CLUSTER)?;
        match self.members.get(rank) {
            None => Some(Cause::NoSuchBlock { access, rank, blocks }),
            Some(member) => member.has_exited.then_some(Cause::AbsentBlock {
                access,
                rank,
                state: "has exited",
            }),
        }
    }

    pub(super) fn new(launch: &'l Launch<'l>) -> Self {
        Self {
            launch,
            shared: Vec::new(),
            members: Vec::new(),
            rank: 0,
            recent: Default::default(),
            furthest: Default::default(),
            has_gone_further: Cell::new(false),
            has_counted: Cell::new(false),
        }
    }

    pub(super) fn forget_furthest(&mut self) {
        self.furthest = Default::default();
    }

    #[inline(always)]
    fn allocation(&self, address: u64) -> Option<&'l Allocation> {
        let slot = GlobalMemory::slot(address) % RECENT;
        if address > self.furthest[slot].get() {
            self.furthest[slot].set(address);
            self.has_gone_further.set(true);
        }
        match self.recent[slot].get() {
            Some(allocation) if allocation.contains(address) => Some(allocation),
            _ => {
                self.recent[slot].set(self.launch.global.nearest(address).map(|found| &**found));
                self.recent[slot].get()
            }
        }
    }
}

/// The lanes of an access that are in one region and have passed that region's checks.
pub(super) struct Part<'a> {
    pub(super) region: Region<'a>,
    pub(super) cells: Cells<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct View<'a, 'l> {
    pub(super) memory: &'a Memory<'l>,
    /// The stacks of all lanes, one after another.
    pub(super) stacks: &'a Bytes,
    pub(super) calls: &'a [Frame<'l>],
}

impl<'a> View<'a, '_> {
    /// Checks `access` for the lanes of `mask`. Nearly always they are in one region, and the
    /// returned part has them all. Otherwise it has only the first lane, and the caller must call
    /// again for the rest.
    ///
    /// Compilers implement a 1-byte or 2-byte atomic as an atomic on the enclosing word. In that
    /// case `changed` returns the bits that a lane can change, and only those must be in bounds.
    #[inline(always)]
    pub(super) fn resolve(
        &self,
        address: &Address,
        base: &mut Contents,
        access: Access,
        mask: Mask,
        changed: &dyn Fn(usize) -> Option<u32>,
    ) -> Result<Part<'a>, Box<Trap>> {
        if let Some((lowest, spread)) = base.spread(address.is_narrow, mask) {
            let lowest = address.at(lowest);
            if let Some(region) = self.locate(address.space, lowest)
                && let Some(cells) = region.check_all(lowest, spread, access, mask)
            {
                return Ok(Part { region, cells });
            }
        }
        let lane = first_lane(mask);
        self.resolve_lane(address.space, address.at(base.lane(lane)), access, lane, changed(lane))
    }

    #[inline(never)]
    pub(super) fn resolve_lane(
        &self,
        space: Option<Space>,
        address: u64,
        access: Access,
        lane: usize,
        changed: Option<u32>,
    ) -> Result<Part<'a>, Box<Trap>> {
        let region = self.region(space, address, access).map_err(|cause| cause.in_lane(lane))?;
        let cells =
            region.check(address, access, lane, changed).map_err(|cause| cause.in_lane(lane))?;
        Ok(Part { region, cells })
    }

    /// Returns the region that contains `address`, or that an out-of-bounds `address` is nearest
    /// to. A `space` of `None` means a generic address.
    #[inline(always)]
    fn locate(&self, space: Option<Space>, address: u64) -> Option<Region<'a>> {
        let (space, window) = space_and_window(space, address);
        let (launch, index) = (self.memory.launch, nearest_region(address.wrapping_sub(window)));
        Some(match space {
            Space::Shared => match self.memory.shared_region(window, address) {
                Some(own) => own,
                None => self.memory.peer_region(window, address)?,
            },
            Space::Const => {
                let constant = &launch.variables[*launch.program.constants.get(index)?];
                Region::whole(
                    window + region_address(index),
                    &constant.bytes,
                    Name::Const(constant),
                )
            }
            Space::Local => self.stack_region(window, index)?,
            Space::Param => Region::whole(window + region_address(0), launch.params, Name::Params),
            _ => Region::of_allocation(self.memory.allocation(address)?),
        })
    }

    /// Like `locate`, but returns the cause of the fault if there is no region.
    pub(super) fn region(
        &self,
        space: Option<Space>,
        address: u64,
        access: Access,
    ) -> Result<Region<'a>, Cause> {
        self.locate(space, address).ok_or_else(|| {
            self.memory
                .absence(space, address, access)
                .unwrap_or_else(|| unmapped(space, address, access))
        })
    }

    #[inline(always)]
    fn stack_region(&self, window: u64, index: usize) -> Option<Region<'a>> {
        let (depth, area) = Area::of_region(index);
        let frame = match depth {
            0 => Frame::outermost(self.memory.launch.kernel),
            _ => *self.calls.get(depth - 1)?,
        };
        let start = window + region_address(index) + u64::from(frame.function.area(area).start);
        Region::of_frame(start, self.stacks, frame.range(area), &frame.function.name)
    }
}

/// Returns the state space of `address`, and the base of that space's window if the address is
/// generic (otherwise 0).
#[inline(always)]
fn space_and_window(space: Option<Space>, address: u64) -> (Space, u64) {
    match space {
        Some(space) => (space, 0),
        None => (space_of(address), window(space_of(address))),
    }
}

#[cold]
fn unmapped(space: Option<Space>, address: u64, access: Access) -> Cause {
    let (space, window) = space_and_window(space, address);
    let within = address.wrapping_sub(window);
    let generic = Some(space_of(within)).filter(|&found| found != Space::Global && found != space);
    if let Some(found) = generic.or(strayed_from(within).filter(|_| space != Space::Global)) {
        return Cause::WrongSpace { access, found: space_name(found), wanted: space_name(space) };
    }
    match (space, GlobalMemory::freed(address)) {
        (Space::Local, _) if nearest_region(within) < MAX_REGIONS => Cause::AfterReturn { access },
        (Space::Local | Space::Shared | Space::Const, _) => {
            Cause::Unmapped { access, address, space: space_name(space) }
        }
        (_, Some((start, size))) => {
            let place =
                Place { offset: (address - start) as i64, region: "a buffer".to_owned(), size };
            Cause::AfterFree { access, place }
        }
        _ => Cause::Unmapped { access, address, space: "device" },
    }
}
