//! Memory as one warp sees it: the only way from a kernel's address to a host pointer.

use std::marker::PhantomData;

use zigkernel_ptx::Space;

use super::{
    Access, Bytes, Effect, GlobalMemory, Kind, Word, nearest_region, region_address, space_of,
    window,
};
use crate::fault::{Cause, Trap};
use crate::lanes::{LANES, Mask, Row, lanes};
use crate::machine::Frame;
use crate::program::Program;

pub(crate) struct View<'a> {
    pub(crate) program: &'a Program,
    pub(crate) global: &'a GlobalMemory,
    pub(crate) params: &'a Bytes,
    /// By region; `None` for the variables of other kernels.
    pub(crate) shared: &'a [Option<Bytes>],
    /// By lane.
    pub(crate) stacks: &'a [Bytes],
    pub(crate) callers: &'a [Frame],
    pub(crate) frame: Frame,
}

/// A stretch of addresses and the host memory behind it, which is aligned as its start is.
#[derive(Clone, Copy)]
struct Region<'a> {
    start: u64,
    len: u64,
    host: *mut u8,
    name: Name<'a>,
}

#[derive(Clone, Copy)]
enum Name<'a> {
    Global(&'a Kind),
    Shared(&'a str),
    Frame(&'a str),
    Params,
}

/// Where one checked access lies in the host, for each lane that makes it.
pub(crate) struct Cells<'a> {
    at: [*mut u8; LANES],
    mask: Mask,
    size: usize,
    memory: PhantomData<&'a Bytes>,
}

impl<'a> View<'a> {
    /// Checks `access` at `base + offset` in each lane of `mask`. No `space` means generic.
    #[inline(always)]
    pub(crate) fn resolve(
        &self,
        space: Option<Space>,
        base: &Row,
        offset: u64,
        access: Access,
        mask: Mask,
    ) -> Result<Cells<'a>, Box<Trap>> {
        let mut at = [std::ptr::null_mut(); LANES];
        // Neighbouring lanes nearly always use one region.
        let mut last: Option<Region<'a>> = None;
        for lane in lanes(mask) {
            let address = base[lane].wrapping_add(offset);
            at[lane] = match last.and_then(|region| region.check(address, access)) {
                Some(host) => host,
                None => {
                    let (region, host) = self
                        .locate(space, address, access, lane)
                        .map_err(|cause| cause.in_lane(lane))?;
                    last = (!matches!(region.name, Name::Frame(_))).then_some(region);
                    host
                }
            };
        }
        Ok(Cells { at, mask, size: access.size as usize, memory: PhantomData })
    }

    fn locate(
        &self,
        space: Option<Space>,
        address: u64,
        access: Access,
        lane: usize,
    ) -> Result<(Region<'a>, *mut u8), Cause> {
        let (space, window) = match space {
            Some(space) => (space, 0),
            None => (space_of(address), window(space_of(address))),
        };
        let index = nearest_region(address.wrapping_sub(window));
        let (found, space_name) = match space {
            Space::Shared => (self.shared_region(index), "shared"),
            Space::Local => (self.stack_region(index, lane), "local"),
            Space::Param => {
                (Some(Region::whole(region_address(0), self.params, Name::Params)), "parameter")
            }
            _ => (self.global_region(address), "device"),
        };
        let mut region = found.ok_or(Cause::Unmapped { access, address, space: space_name })?;
        region.start = region.start.wrapping_add(window);
        if access.effect != Effect::Read && region.name.is_read_only() {
            return Err(Cause::ReadOnly { access, region: region.name.describe() });
        }
        let host = region.check(address, access).ok_or_else(|| region.explain(address, access))?;
        Ok((region, host))
    }

    fn global_region(&self, address: u64) -> Option<Region<'a>> {
        let allocation = self.global.nearest(address)?;
        Some(Region::whole(allocation.address, &allocation.bytes, Name::Global(&allocation.kind)))
    }

    fn shared_region(&self, index: usize) -> Option<Region<'a>> {
        let bytes = self.shared.get(index)?.as_ref()?;
        Some(Region::whole(
            region_address(index),
            bytes,
            Name::Shared(&self.program.shared[index].name),
        ))
    }

    fn stack_region(&self, index: usize, lane: usize) -> Option<Region<'a>> {
        let (depth, area) = Frame::area_at(index);
        let frame =
            if depth == self.callers.len() { &self.frame } else { self.callers.get(depth)? };
        let function = &self.program.functions[frame.function];
        let range = frame.range(function, area);
        let stack = self.stacks.get(lane).filter(|stack| range.end <= stack.len())?;
        Some(Region {
            start: region_address(index),
            len: range.len() as u64,
            host: stack.as_ptr().wrapping_add(range.start),
            name: Name::Frame(&function.name),
        })
    }
}

impl<'a> Region<'a> {
    fn whole(start: u64, bytes: &'a Bytes, name: Name<'a>) -> Self {
        Self { start, len: bytes.len() as u64, host: bytes.as_ptr(), name }
    }

    #[inline(always)]
    fn check(&self, address: u64, access: Access) -> Option<*mut u8> {
        let (offset, size) = (address.wrapping_sub(self.start), u64::from(access.size));
        let fits = offset < self.len && size <= self.len - offset;
        (fits && offset & (size - 1) == 0).then(|| self.host.wrapping_add(offset as usize))
    }

    #[cold]
    fn explain(&self, address: u64, access: Access) -> Cause {
        let offset = address.wrapping_sub(self.start);
        let in_bounds = offset.checked_add(access.size.into()).is_some_and(|end| end <= self.len);
        let (offset, region, size) = (offset as i64, self.name.describe(), self.len);
        if in_bounds {
            Cause::Misaligned { access, offset, region, size }
        } else {
            Cause::OutOfBounds { access, offset, region, size }
        }
    }
}

impl Name<'_> {
    fn is_read_only(self) -> bool {
        matches!(self, Self::Params | Self::Global(Kind::Variable { is_const: true, .. }))
    }

    fn describe(self) -> String {
        match self {
            Self::Global(Kind::Variable { name, .. }) => format!("the variable `{name}`"),
            Self::Global(_) => "a buffer".to_owned(),
            Self::Shared("") => "dynamic shared memory".to_owned(),
            Self::Shared(name) => format!("the shared variable `{name}`"),
            Self::Frame(function) => format!("the stack frame of `{function}`"),
            Self::Params => "the kernel's parameters".to_owned(),
        }
    }
}

impl Cells<'_> {
    /// Each lane with the address of its `element`th `T`, which is aligned and in bounds.
    #[inline(always)]
    fn each<T>(&self, element: usize) -> impl Iterator<Item = (usize, *mut u8)> {
        assert!((element + 1) * size_of::<T>() <= self.size);
        lanes(self.mask)
            .map(move |lane| (lane, self.at[lane].wrapping_add(element * size_of::<T>())))
    }

    #[inline(always)]
    pub(crate) fn load<T: Word>(&self, element: usize, to: &mut Row) {
        for (lane, at) in self.each::<T>(element) {
            // SAFETY: `each` gives checked addresses in memory that `self` borrows.
            to[lane] = unsafe { T::load(at) }.to_register();
        }
    }

    #[inline(always)]
    pub(crate) fn store<T: Word>(&self, element: usize, from: &Row) {
        for (lane, at) in self.each::<T>(element) {
            // SAFETY: as in `load`.
            unsafe { T::from_register(from[lane]).store(at) };
        }
    }

    /// Replaces each lane's value by `new(lane, old)` atomically, and gives the old values.
    #[inline(always)]
    pub(crate) fn update<T: Word>(&self, new: impl Fn(usize, T) -> T) -> Row {
        let mut old = [0; LANES];
        for (lane, at) in self.each::<T>(0) {
            // SAFETY: as in `load`.
            old[lane] = unsafe { T::update(at, |value| new(lane, value)) }.to_register();
        }
        old
    }
}
