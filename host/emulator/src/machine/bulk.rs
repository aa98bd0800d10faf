//! Bulk copies (TMA). A copy to shared memory is written only when a thread tests its `mbarrier`. A
//! copy to global memory is written immediately.

use std::ops::Range;

use zigkernel_ptx::{Space, Type};

use super::events::{BulkMove, Engine, Sweep};
use super::executor::{Executor, Outcome};
use super::mbarrier::Parcel;
use super::registers::Registers;
use super::tile::{Run, Tile};
use crate::address::{in_block, space_of};
use crate::fault::Cause;
use crate::lanes::{Mask, lanes};
use crate::memory::{Name, Region};
use crate::program::{
    Access, Address, BulkCopy, Delivery, Effect, Extent, Reach, Register, Update,
};
use crate::swizzle::{CHUNK, Swizzle};
use crate::tensor_map::TensorMap;

const SECTOR: usize = 32;

/// The required alignment of a tile in shared memory.
const TILE_ALIGNMENT: u64 = 128;

/// One thread's bulk copy, validated and split into contiguous runs of bytes.
struct Plan<'a> {
    lane: usize,
    /// The address at which the copy starts in shared memory. It covers `size` bytes there.
    start: u64,
    size: usize,
    /// The runs in shared memory, as offsets from `start`. Runs outside the tensor come last.
    near: Vec<Range<usize>>,
    /// The region on the other side of the copy. `far` has the runs' positions in its bytes.
    other: Region<'a>,
    far: Vec<Range<usize>>,
    /// The value that bytes outside the tensor read as.
    filler: u8,
    element: Option<Type>,
}

impl Plan<'_> {
    fn is_like(&self, other: &Self) -> bool {
        std::ptr::eq(self.other.bytes(), other.other.bytes())
            && (self.start, &self.near, &self.far) == (other.start, &other.near, &other.far)
    }
}

impl<'a> Executor<'a, '_> {
    #[inline(never)]
    pub(super) fn start_bulk(
        &mut self,
        copy: &BulkCopy,
        registers: &Registers<'_>,
        mask: Mask,
    ) -> Outcome {
        let mut last: Option<Plan<'a>> = None;
        for lane in lanes(mask) {
            let value = |register: Register| registers[register].lane(lane);
            let Some(plan) = self.plan(copy, lane, &value).map_err(|cause| cause.in_lane(lane))?
            else {
                continue;
            };
            match &copy.delivery {
                Some(delivery) => self.fetch(copy, delivery, &plan, &value)?,
                // CUTLASS has all lanes of a warp store the same tile.
                None if copy.updates.is_none()
                    && last.as_ref().is_some_and(|last| last.is_like(&plan)) =>
                {
                    continue;
                }
                None => self.send(copy, &plan)?,
            }
            self.measure(&plan);
            last = Some(plan);
        }
        Ok(())
    }

    /// Validates one lane's copy and splits it into runs. Returns `None` for a copy of zero bytes.
    fn plan(
        &self,
        copy: &BulkCopy,
        lane: usize,
        value: &dyn Fn(Register) -> u64,
    ) -> Result<Option<Plan<'a>>, Cause> {
        let at = |address: &Address| address.at(value(address.base));
        let (start, effect) =
            (at(&copy.shared), if copy.delivery.is_some() { Effect::Read } else { Effect::Write });
        let (space, address, runs, map) = match &copy.other {
            Extent::Bytes { len, .. } if value(*len) as u32 == 0 => return Ok(None),
            Extent::Bytes { address, len } => {
                let run = Run {
                    shared: start,
                    other: Some(at(address)),
                    len: value(*len) as u32 as usize,
                };
                require(
                    run.len.is_multiple_of(CHUNK),
                    "the size of a bulk copy must be a multiple of 16 bytes",
                )?;
                (address.space, at(address), vec![run], None)
            }
            Extent::Tile { map, coordinates } => {
                let corner =
                    Vec::from_iter(coordinates.iter().map(|&each| i64::from(value(each) as i32)));
                let map = self.tensor_map(map.space, at(map))?;
                (
                    Some(Space::Global),
                    map.address,
                    self.tile_runs(copy, &map, &corner, start)?,
                    Some(map),
                )
            }
        };

        let access = chunk(effect, Reach::GlobalOrShared);
        let other = self.view.region(space, address, access)?;
        let (inside, outside): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.other.is_some());
        let far = inside.iter().flat_map(|run| Some(other.check_run(run.other?, run.len, access)));
        let offsets =
            |run: &&Run| (run.shared - start) as usize..(run.shared - start) as usize + run.len;
        Ok(Some(Plan {
            lane,
            start,
            size: runs.iter().map(|run| run.len).sum(),
            near: inside.iter().chain(&outside).map(offsets).collect(),
            other,
            far: far.collect::<Result<_, _>>()?,
            filler: if map.is_some_and(|map| map.fills_with_nan) { u8::MAX } else { 0 },
            element: map.and_then(|map| map.element()),
        }))
    }

    fn tensor_map(&self, space: Option<Space>, address: u64) -> Result<TensorMap, Cause> {
        require(
            !matches!(space.unwrap_or(space_of(address)), Space::Local | Space::Shared),
            "a tensor map must be a grid constant, or in global or constant memory; this map is a copy on the stack or in shared memory",
        )?;
        let (access, mut bytes) =
            (Access::weak(Effect::Read, TensorMap::ALIGNMENT), [0; TensorMap::SIZE]);
        let region = self.view.region(space, address, access)?;
        region.bytes().read(region.check_run(address, bytes.len(), access)?.start, &mut bytes);
        TensorMap::decode(&bytes)
            .ok_or(Cause::BadCopy("this is not a tensor map from `cuTensorMapEncodeTiled`"))
    }

    fn tile_runs(
        &self,
        copy: &BulkCopy,
        map: &TensorMap,
        corner: &[i64],
        start: u64,
    ) -> Result<Vec<Run>, Cause> {
        let element = map.element().map_or(1, |ty| ty.size() as usize);
        let tile = Tile { map, element, corner, is_stored: copy.delivery.is_none() };
        require(
            corner.len() == map.rank.into(),
            "the copy must have a coordinate for each axis of its tensor map",
        )?;
        require(
            start.is_multiple_of(TILE_ALIGNMENT),
            "a tile in shared memory must be aligned to 128 bytes",
        )?;
        require(
            corner[0] * tile.element as i64 % CHUNK as i64 == 0,
            "a tile must start at a multiple of 16 bytes along the innermost axis",
        )?;
        require(
            !tile.is_stored || corner.iter().all(|&index| index >= 0),
            "a tile that is stored cannot have a negative coordinate",
        )?;
        if map.swizzle != Swizzle::None && tile.row_bytes() != map.swizzle.span() {
            return Err(Cause::Unsupported("a tile that is narrower than its swizzle".to_owned()));
        }
        // Check the bounds first, which limits the number of runs to allocate.
        self.shared_side(copy, start, tile.size())?;
        Ok(tile.runs(start))
    }

    /// Bounds-checks the shared-memory side. Returns its region, and the position of `start` there.
    fn shared_side(
        &self,
        copy: &BulkCopy,
        start: u64,
        size: usize,
    ) -> Result<(Region<'a>, usize), Cause> {
        let access =
            chunk(if copy.delivery.is_some() { Effect::Write } else { Effect::Read }, copy.reach);
        let region = self.view.region(Some(Space::Shared), start, access)?;
        Ok((region, region.check_run(start, size, access)?.start))
    }

    fn fetch(
        &mut self,
        copy: &BulkCopy,
        delivery: &Delivery,
        plan: &Plan<'a>,
        value: &dyn Fn(Register) -> u64,
    ) -> Outcome {
        let (lane, mut bytes) = (plan.lane, vec![plan.filler; plan.size]);
        if copy.updates.is_some() {
            return Err(
                Cause::Unsupported("a reduction into shared memory".to_owned()).in_lane(lane)
            );
        }
        for (near, far) in plan.near.iter().zip(&plan.far) {
            plan.other.bytes().read(far.start, &mut bytes[near.clone()]);
        }
        let signalled = delivery.barrier.address.at(value(delivery.barrier.address.base));
        let targets = match delivery.ranks {
            None => vec![[plan.start, signalled]],
            Some(ranks) => {
                let other = |rank| Some(rank).filter(|&rank| rank != self.site.rank());
                let in_rank =
                    |rank| [plan.start, signalled].map(|address| in_block(address, other(rank)));
                lanes((value(ranks) as u16).into()).map(in_rank).collect()
            }
        };
        for [start, signalled] in targets {
            let (to, position) =
                self.shared_side(copy, start, plan.size).map_err(|cause| cause.in_lane(lane))?;
            let region = match to.name {
                Name::Shared(region, _) | Name::Peer(_, region, _) => region,
                _ => unreachable!("the address is one of shared memory"),
            };
            let are_together =
                self.site.barrier_at(start).rank == self.site.barrier_at(signalled).rank;
            require(are_together, "a copy must signal an mbarrier in the block that it writes to")
                .map_err(|cause| cause.in_lane(lane))?;
            let parcel = Parcel { region, position, bytes: bytes.clone() };
            let engine =
                Engine::Barrier(self.deliver(delivery.barrier, signalled, lane, parcel)?);
            let sweep = |effect, region, runs| Sweep { engine, lane, effect, region, runs };
            self.tell_of_copy(&BulkMove {
                from: sweep(Effect::Read, plan.other, &plan.far),
                to: sweep(Effect::Write, to, &shifted(&plan.near, position)),
            })?;
            self.tally.moved.shared_bytes += plan.size as u64;
        }
        Ok(())
    }

    fn send(&mut self, copy: &BulkCopy, plan: &Plan<'a>) -> Outcome {
        let (lane, mut bytes) = (plan.lane, vec![0; plan.size]);
        let (from, position) =
            self.shared_side(copy, plan.start, plan.size).map_err(|cause| cause.in_lane(lane))?;
        let update = copy.updates.as_deref().map(|updates| update_for(updates, plan.element));
        let update = update.transpose().map_err(|cause| cause.in_lane(lane))?;
        let sweep =
            |effect, region, runs| Sweep { engine: Engine::Group, lane, effect, region, runs };
        self.tell_of_copy(&BulkMove {
            from: sweep(Effect::Read, from, &shifted(&plan.near[..plan.far.len()], position)),
            to: sweep(update.map_or(Effect::Write, |_| Effect::Atomic), plan.other, &plan.far),
        })?;

        from.bytes().read(position, &mut bytes);
        for (near, far) in plan.near.iter().zip(&plan.far) {
            let Some((ty, update)) = update else {
                plan.other.bytes().write(far.start, &bytes[near.clone()]);
                continue;
            };
            let size = ty.size() as usize;
            for (element, position) in
                bytes[near.clone()].chunks(size).zip(far.clone().step_by(size))
            {
                let value =
                    element.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
                plan.other
                    .bytes()
                    .update(position, size, |old| update.apply(old, [value; 2], true));
            }
        }
        self.tally.note_progress();
        self.tally.moved.shared_bytes += plan.size as u64;
        Ok(())
    }

    fn tell_of_copy(&mut self, copy: &BulkMove<'_>) -> Outcome {
        let Some(observer) = &mut self.observer else { return Ok(()) };
        observer.bulk_copy(&self.site, self.step, copy)
    }

    fn measure(&mut self, plan: &Plan<'_>) {
        let (moved, mut last) = (&mut self.tally.moved, None);
        moved.requests += 1;
        for run in plan.far.iter().filter(|_| plan.other.space() == Space::Global) {
            let (first, end) = (run.start / SECTOR, run.end.div_ceil(SECTOR));
            let is_repeated = last.replace(end - 1) == Some(first);
            moved.global_sectors += (end - first) as u64 - u64::from(is_repeated);
            moved.global_bytes += run.len() as u64;
        }
    }
}

fn require(holds: bool, rule: &'static str) -> Result<(), Cause> {
    if holds { Ok(()) } else { Err(Cause::BadCopy(rule)) }
}

fn chunk(effect: Effect, reach: Reach) -> Access {
    Access { reach, ..Access::weak(effect, CHUNK as u8) }
}

fn shifted(runs: &[Range<usize>], by: usize) -> Vec<Range<usize>> {
    runs.iter().map(|run| run.start + by..run.end + by).collect()
}

/// Selects the reduction for the element type. A tile's type is `element`. For other copies, the
/// instruction names the type, so `updates` has only one entry.
fn update_for(updates: &[(Type, Update)], element: Option<Type>) -> Result<&(Type, Update), Cause> {
    let suits = |(ty, _): &&(Type, Update)| {
        element.is_none_or(|element| element == *ty) && (16..=64).contains(&ty.bits())
    };
    updates
        .iter()
        .find(suits)
        .ok_or(Cause::BadCopy("a bulk copy has no such reduction for this type"))
}
