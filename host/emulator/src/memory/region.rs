//! A range of device addresses, with the host memory behind it. Every access is checked here.

use std::ops::Range;

use zigkernel_ptx::Space;

use super::bytes::Bytes;
use super::cells::{Cells, Spread};
use super::global::{Allocation, Kind};
use super::octets::{Octets, Pattern};
use crate::address::space_name;
use crate::fault::{Cause, Place};
use crate::lanes::{LANES, Mask, first_lane, words};
use crate::program::{Access, Effect, Program, Reach};

#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    start: u64,
    len: u64,
    bytes: &'a Bytes,
    /// The position of `start` in `bytes`. The two have the same alignment.
    position: usize,
    /// For a stack frame, the distance between the copies of consecutive lanes. Otherwise 0.
    lane_stride: u32,
    pub(crate) name: Name<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Name<'a> {
    Global(&'a Allocation),
    Const(&'a Allocation),
    /// A shared variable, by its index in the program. Index 0 is dynamic shared memory.
    Shared(usize, &'a Program),
    /// A shared variable of another block in the cluster: that block's rank, then as for `Shared`.
    Peer(usize, usize, &'a Program),
    Frame(&'a str),
    Params,
}

impl<'a> Region<'a> {
    /// A region for all of `bytes`, starting at `base` (a multiple of 256) plus their skew.
    #[inline(always)]
    pub(crate) fn whole(base: u64, bytes: &'a Bytes, name: Name<'a>) -> Self {
        let (start, len) = (base + bytes.skew(), bytes.len() as u64);
        Self { start, len, bytes, position: bytes.first_position(), lane_stride: 0, name }
    }

    #[inline(always)]
    pub(crate) fn of_allocation(allocation: &'a Allocation) -> Self {
        Self::whole(
            allocation.address - allocation.bytes.skew(),
            &allocation.bytes,
            Name::Global(allocation),
        )
    }

    /// A region for one frame: the same `range` of each lane's stack within `stacks`.
    pub(crate) fn of_frame(
        start: u64,
        stacks: &'a Bytes,
        range: Range<usize>,
        function: &'a str,
    ) -> Option<Self> {
        let stride = stacks.len() / LANES;
        let is_aligned = stride.is_multiple_of(32) && start % 32 == range.start as u64 % 32;
        (range.end <= stride && stride <= Spread::LARGEST_STEP as usize && is_aligned).then_some(
            Self {
                start,
                len: range.len() as u64,
                bytes: stacks,
                position: range.start,
                lane_stride: stride as u32,
                name: Name::Frame(function),
            },
        )
    }

    pub(crate) fn bytes(&self) -> &'a Bytes {
        self.bytes
    }

    /// Fast path: checks `access` for all lanes of `mask` at once. On `None`, the caller uses
    /// `check` to find which lane is wrong, if any.
    #[inline(always)]
    pub(crate) fn check_all(
        &self,
        lowest: u64,
        mut spread: Spread,
        access: Access,
        mask: Mask,
    ) -> Option<Cells<'a>> {
        let (offset, size) = (lowest.wrapping_sub(self.start), u64::from(access.size));
        let fits = offset < self.len && u64::from(spread.width) + size <= self.len - offset;
        let is_aligned = (lowest | u64::from(spread.bits)) & (size - 1) == 0;
        if !(fits && is_aligned && self.permits(access)) {
            return None;
        }
        let mut position = self.position + offset as usize;
        if self.lane_stride != 0 {
            let stacks = Spread::even(self.lane_stride, mask);
            position += first_lane(mask) * self.lane_stride as usize;
            spread.offsets = words(|lane| spread.offsets[lane].wrapping_add(stacks.offsets[lane]));
            spread.step = spread.step.map(|step| step + self.lane_stride);
            spread.width += stacks.width;
        }
        // SAFETY: the first and the last address are within the region, and all are aligned.
        Some(unsafe { Cells::new(self.bytes, position, spread, mask, access.size) })
    }

    /// Like `check_all`, for a full warp whose access suits the vectorised [`Octets`].
    #[inline(always)]
    pub(crate) fn check_octets(
        &self,
        lowest: u64,
        pattern: Pattern,
        access: Access,
    ) -> Option<Octets<'a>> {
        let (offset, size) = (lowest.wrapping_sub(self.start), u32::from(access.size));
        let suits = matches!(size, 1 | 2 | 4)
            && (pattern.step == 0 || pattern.step == size)
            && self.lane_stride == 0;
        let end = u64::from(pattern.width) + u64::from(size);
        let fits = offset < self.len && end <= self.len - offset;
        let is_aligned = (lowest as u32 | pattern.bits) & (size - 1) == 0;
        if !(suits && fits && is_aligned && self.permits(access)) {
            return None;
        }
        // SAFETY: all that it asks has just been checked.
        Some(unsafe {
            Octets::new(self.bytes, self.position + offset as usize, pattern, access.size)
        })
    }

    /// Checks `access` for one lane. A word may extend beyond the region in the bytes where the
    /// mask `changed` is zero.
    pub(crate) fn check(
        &self,
        address: u64,
        access: Access,
        lane: usize,
        changed: Option<u32>,
    ) -> Result<Cells<'a>, Cause> {
        let (offset, size) = (address.wrapping_sub(self.start), u64::from(access.size));
        let is_aligned = address.is_multiple_of(size);
        let is_inside = |byte: u64| offset.wrapping_add(byte) < self.len;
        let overlaps_harmlessly =
            changed.filter(|_| size == 4 && is_aligned).is_some_and(|changed| {
                (0..4).any(is_inside)
                    && (0..4).all(|byte| is_inside(byte) || changed >> (8 * byte) & 0xff == 0)
            });
        let fits = is_inside(0) && (is_inside(size - 1) || self.may_widen(access));
        if !self.permits(access) {
            return Err(self.refusal(access));
        }
        if !fits && !overlaps_harmlessly {
            return Err(Cause::OutOfBounds { access, place: self.place_at(offset) });
        }
        if !is_aligned {
            return Err(Cause::Misaligned { access, place: self.place_at(offset) });
        }
        let position =
            (self.position + lane * self.lane_stride as usize).wrapping_add(offset as usize);
        // SAFETY: it is aligned and has a byte in the region, and `Bytes` has room for all of such
        // an access.
        Ok(unsafe {
            Cells::new(self.bytes, position, Spread::even(0, 1 << lane), 1 << lane, access.size)
        })
    }

    /// Checks `len` bytes whose start must have the alignment of `access`. Returns their positions.
    #[inline]
    pub(crate) fn check_run(
        &self,
        address: u64,
        len: usize,
        access: Access,
    ) -> Result<Range<usize>, Cause> {
        let offset = address.wrapping_sub(self.start);
        if !self.permits(access) || self.lane_stride != 0 {
            return Err(self.refusal(access));
        }
        if offset >= self.len || len as u64 > self.len - offset {
            let first_outside = if offset < self.len { self.len } else { offset };
            return Err(Cause::OutOfBounds { access, place: self.place_at(first_outside) });
        }
        if !address.is_multiple_of(access.size.into()) {
            return Err(Cause::Misaligned { access, place: self.place_at(offset) });
        }
        let position = self.position + offset as usize;
        Ok(position..position + len)
    }

    #[inline(always)]
    pub(crate) fn space(&self) -> Space {
        match self.name {
            Name::Global(_) => Space::Global,
            Name::Const(_) => Space::Const,
            Name::Shared(..) | Name::Peer(..) => Space::Shared,
            Name::Frame(_) => Space::Local,
            Name::Params => Space::Param,
        }
    }

    #[inline(always)]
    fn is_within(&self, reach: Reach) -> bool {
        match reach {
            Reach::Anywhere => true,
            Reach::GlobalOrShared => matches!(self.space(), Space::Global | Space::Shared),
            Reach::Cluster => self.space() == Space::Shared,
            Reach::Shared => matches!(self.name, Name::Shared(..)),
        }
    }

    #[inline(always)]
    fn permits(&self, access: Access) -> bool {
        let is_read_only = || match self.name {
            Name::Global(allocation) => {
                matches!(allocation.kind, Kind::Variable { is_const: true, .. })
            }
            name => matches!(name, Name::Params | Name::Const(_)),
        };
        self.is_within(access.reach) && (access.effect == Effect::Read || !is_read_only())
    }

    /// Compilers widen a load from a variable as far as its alignment allows, also past its end.
    fn may_widen(&self, access: Access) -> bool {
        let is_variable = match self.name {
            Name::Const(allocation) | Name::Global(allocation) => {
                matches!(allocation.kind, Kind::Variable { .. })
            }
            Name::Shared(index, _) | Name::Peer(_, index, _) => index != 0,
            _ => false,
        };
        is_variable
            && access.effect == Effect::Read
            && self.start.is_multiple_of(access.size.into())
    }

    #[cold]
    fn refusal(&self, access: Access) -> Cause {
        let wanted = match access.reach {
            _ if self.is_within(access.reach) => {
                return Cause::ReadOnly { access, region: self.describe() };
            }
            Reach::Shared if self.space() == Space::Shared => return Cause::OtherBlock { access },
            Reach::Shared | Reach::Cluster => "shared",
            _ => "global or shared",
        };
        Cause::WrongSpace { access, found: space_name(self.space()), wanted }
    }

    /// Converts a position of `lane` to the equivalent for lane 0. They differ only on the stack.
    pub(crate) fn without_lane(&self, position: usize, lane: usize) -> usize {
        position - lane * self.lane_stride as usize
    }

    /// Describes a position for a fault report. On the stack, `position` must be that of lane 0.
    pub(crate) fn place(&self, position: usize) -> Place {
        self.place_at(position.wrapping_sub(self.position) as u64)
    }

    #[cold]
    fn place_at(&self, offset: u64) -> Place {
        Place { offset: offset as i64, region: self.describe(), size: self.len }
    }

    #[cold]
    fn describe(&self) -> String {
        match self.name {
            Name::Global(allocation) | Name::Const(allocation) => match &allocation.kind {
                Kind::Variable { name, .. } => format!("the variable `{name}`"),
                _ => "a buffer".to_owned(),
            },
            Name::Shared(0, _) => "dynamic shared memory".to_owned(),
            Name::Shared(index, program) => {
                format!("the shared variable `{}`", program.shared[index].name)
            }
            Name::Peer(rank, index, program) => {
                let own = Self { name: Name::Shared(index, program), ..*self };
                format!("{} in the block of rank {rank}", own.describe())
            }
            Name::Frame(function) => format!("the stack frame of `{function}`"),
            Name::Params => "the kernel's parameters".to_owned(),
        }
    }
}
