//! Memory as one warp sees it: the only way from a kernel's address to a host pointer.

use std::cell::{Cell, RefCell};

use zigkernel_ptx::Space;

use super::region::{Name, Place, Region};
use super::{
    Access, Allocation, Bytes, Cells, Effect, GlobalMemory, Word, nearest_region, region_address,
    space_of, window,
};
use crate::check::Note;
use crate::fault::{Cause, Trap};
use crate::lanes::{LANES, Mask, Row, first_lane, lanes, mask_where};
use crate::machine::Frame;
use crate::program::Program;

/// The allocations that were last used, by a few bits of the address.
pub(crate) type Recent<'l> = [Cell<Option<&'l Allocation>>; 8];

/// It lives for one block of instructions, `'a`, of a launch, `'l`.
pub(crate) struct View<'a, 'l> {
    pub(crate) program: &'l Program,
    pub(crate) global: &'l GlobalMemory,
    pub(crate) recent: &'a Recent<'l>,
    pub(crate) params: &'l Bytes,
    /// By region; `None` for the variables of other kernels.
    pub(crate) shared: &'a [Option<Bytes>],
    /// By lane.
    pub(crate) stacks: &'a [Bytes],
    pub(crate) callers: &'a [Frame],
    pub(crate) frame: &'a Frame,
    /// `Some` while the slower checks are on.
    pub(crate) notes: Option<RefCell<Vec<Note<'a>>>>,
}

impl<'a> View<'a, '_> {
    /// Checks `access` at `base + offset` in each lane of `mask`. No `space` means generic.
    #[inline(always)]
    pub(crate) fn resolve(
        &self,
        space: Option<Space>,
        base: &Row,
        offset: u64,
        access: Access,
        mask: Mask,
    ) -> Result<Cells<'_, 'a>, Box<Trap>> {
        match self.resolve_together(space, base, offset, access, mask) {
            Some(cells) => Ok(cells),
            None => self.resolve_each(space, base, offset, access, mask),
        }
    }

    /// The quick half of `resolve`: nearly always all lanes are in one region, and can be checked side
    /// by side. `None` leaves the verdict to `resolve_each`.
    #[inline(always)]
    pub(crate) fn resolve_together(
        &self,
        space: Option<Space>,
        base: &Row,
        offset: u64,
        access: Access,
        mask: Mask,
    ) -> Option<Cells<'_, 'a>> {
        let first = first_lane(mask);
        let region = self.locate(space, base[first].wrapping_add(offset), first)?;
        if !region.is_common() || !region.permits(access) || self.notes.is_some() {
            return None;
        }
        let last = region.len.checked_sub(access.size.into())?;
        let (shift, low_bits) = (offset.wrapping_sub(region.start), u64::from(access.size - 1));
        // Regions are far smaller than 2^63, so an offset that is out of bounds sets a top bit.
        let flaws = |address: u64| {
            let offset = address.wrapping_add(shift);
            (offset | last.wrapping_sub(offset)) & 1 << 63 | offset & low_bits
        };
        let (mut at, mut any_flaws) = ([region.host; LANES], 0);
        for (at, &address) in at.iter_mut().zip(base) {
            *at = at.wrapping_add(address.wrapping_add(shift) as usize);
            any_flaws |= flaws(address);
        }
        if any_flaws != 0 && mask & mask_where(base, |address| flaws(address) != 0) != 0 {
            return None;
        }
        // SAFETY: each lane of the mask is aligned, and within a region that `self` borrows.
        Some(unsafe { Cells::new(at, mask, access, None) })
    }

    /// One of the kernel's parameters, which is the same in every lane. `None` if it is out of bounds.
    #[inline(always)]
    pub(crate) fn parameter<T: Word>(&self, address: u64) -> Option<T> {
        let access = Access::new(Effect::Read, size_of::<T>() as u32);
        let at = self.locate(Some(Space::Param), address, 0)?.check(address, access).ok()?;
        // SAFETY: `check` has passed it, in a region that `self` borrows.
        Some(unsafe { T::load(at) })
    }

    /// The slow half of `resolve`: lane by lane, with notes for the slower checks.
    #[inline(never)]
    pub(crate) fn resolve_each(
        &self,
        space: Option<Space>,
        base: &Row,
        offset: u64,
        access: Access,
        mask: Mask,
    ) -> Result<Cells<'_, 'a>, Box<Trap>> {
        let (mut at, mut regions) = ([std::ptr::null_mut(); LANES], Vec::new());
        for lane in lanes(mask) {
            let address = base[lane].wrapping_add(offset);
            let region = self
                .locate(space, address, lane)
                .ok_or_else(|| self.unmapped(space, address, access).in_lane(lane))?;
            at[lane] = region.check(address, access).map_err(|cause| cause.in_lane(lane))?;
            regions.extend(self.notes.as_ref().map(|_| region));
        }
        // SAFETY: `check` has passed each lane of the mask, in a region that `self` borrows.
        Ok(unsafe {
            Cells::new(at, mask, access, self.notes.as_ref().map(|notes| (notes, regions)))
        })
    }

    /// Tells the slower checks of a fence.
    pub(crate) fn note_fence(&self, mask: Mask) {
        self.notes.iter().for_each(|notes| notes.borrow_mut().push(Note::Fence(mask)));
    }

    /// The region that `address` is in, or has strayed from.
    #[inline(always)]
    fn locate(&self, space: Option<Space>, address: u64, lane: usize) -> Option<Region<'a>> {
        let (space, window) = space_and_window(space, address);
        let index = nearest_region(address.wrapping_sub(window));
        match space {
            Space::Shared => {
                let bytes = self.shared.get(index)?.as_ref()?;
                Some(Region::whole(
                    window + region_address(index),
                    bytes,
                    Name::Shared(&self.program.shared[index].name),
                ))
            }
            Space::Local => self.stack_region(window, index, lane),
            Space::Param => {
                Some(Region::whole(window + region_address(0), self.params, Name::Params))
            }
            _ => {
                let recent = &self.recent[GlobalMemory::slot(address) % self.recent.len()];
                let allocation = recent
                    .get()
                    .filter(|allocation| allocation.range(address, 1).is_some())
                    .or_else(|| {
                        recent.set(self.global.nearest(address).map(|allocation| &**allocation));
                        recent.get()
                    })?;
                Some(Region::whole(
                    allocation.address,
                    &allocation.bytes,
                    Name::Global(&allocation.kind),
                ))
            }
        }
    }

    fn stack_region(&self, window: u64, index: usize, lane: usize) -> Option<Region<'a>> {
        let (depth, area) = Frame::area_at(index);
        let frame =
            if depth == self.callers.len() { self.frame } else { self.callers.get(depth)? };
        let function = &self.program.functions[frame.function];
        Region::part(
            window + region_address(index),
            self.stacks.get(lane)?,
            frame.range(function, area),
            Name::Frame(&function.name),
        )
    }

    #[cold]
    fn unmapped(&self, space: Option<Space>, address: u64, access: Access) -> Cause {
        let (space, window) = space_and_window(space, address);
        match (space, GlobalMemory::freed(address)) {
            (Space::Local, _)
                if nearest_region(address.wrapping_sub(window)) < super::MAX_REGIONS =>
            {
                Cause::AfterReturn { access }
            }
            (Space::Local, _) => Cause::Unmapped { access, address, space: "local" },
            (Space::Shared, _) => Cause::Unmapped { access, address, space: "shared" },
            (_, Some((start, size))) => {
                Cause::AfterFree { access, place: Place::in_freed(address - start, size) }
            }
            _ => Cause::Unmapped { access, address, space: "device" },
        }
    }
}

/// The space that `address` is in, and where that space starts among such addresses.
#[inline(always)]
fn space_and_window(space: Option<Space>, address: u64) -> (Space, u64) {
    match space {
        Some(space) => (space, 0),
        None => (space_of(address), window(space_of(address))),
    }
}
