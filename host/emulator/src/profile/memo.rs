//! Caches the cost of an instruction's requests. Most requests have the same distances between
//! their lanes' addresses every time.

use zigkernel_ptx::Space;

use super::placement::Placement;
use super::traffic::{self, Kind, Traffic};
use crate::address::{REGION_BITS, space_of};
use crate::lanes::{ALL, LANES, Mask, Row, Words, choose, first_lane, mask_where, words};
use crate::machine::{Contents, Outline};
use crate::program::Address;
use crate::simd::widest;

/// Moving a request by a multiple of this does not change its cost.
const PERIOD: u64 = 32;

/// An instruction's traffic in each address space.
#[derive(Clone, Copy, Default)]
pub(super) struct BySpace {
    pub(super) global: Traffic,
    pub(super) shared: Traffic,
    pub(super) local: Traffic,
}

impl BySpace {
    #[inline(always)]
    pub(super) fn add(&mut self, space: Space, traffic: Traffic) {
        match space {
            Space::Global => self.global += traffic,
            Space::Shared => self.shared += traffic,
            Space::Local => self.local += traffic,
            Space::Const | Space::Param | Space::Reg => {}
        }
    }
}

/// The memory request of one instruction in one warp.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) address: &'a Address,
    pub(super) base: &'a Contents,
    pub(super) mask: Mask,
    pub(super) kind: Kind,
}

impl Request<'_> {
    #[inline(always)]
    fn at(self, lane: usize) -> u64 {
        self.address.at(self.base.lane(lane))
    }

    #[inline(always)]
    fn space_in(self, lane: usize) -> Space {
        self.address.space.unwrap_or_else(|| space_of(self.at(lane)))
    }

    /// Computes the cost of the request. All its lanes must address `space`.
    #[inline(never)]
    fn traffic(self, space: Space, placement: &Placement) -> Traffic {
        widest(
            #[inline(always)]
            || {
                let base = Row { low: self.base.half(false), high: self.base.half(true) };
                let addresses = Row::from_fn(|lane| self.address.at(base.get(lane)));
                traffic::of(
                    space,
                    &placement.on_card(space, &addresses, self.mask),
                    self.mask,
                    self.kind,
                )
            },
        )
    }

    /// The uncached path. Generic addresses count as one request for each space that they point to.
    #[inline(never)]
    fn add_by_space(mut self, placement: &Placement, sum: &mut BySpace) {
        while self.mask != 0 {
            let space = self.space_in(first_lane(self.mask));
            let mask = self.mask & mask_where(|lane| self.space_in(lane) == space);
            sum.add(space, Self { mask, ..self }.traffic(space, placement));
            self.mask &= !mask;
        }
    }
}

/// The cached costs of one instruction's most recent address pattern.
#[derive(Default)]
pub(super) struct Memo {
    mask: Mask,
    /// The high bits of the first address, which identify its space and its variable.
    region: u64,
    outline: Option<Outline>,
    /// Each address's distance from the first. Used only if there is no `outline`.
    distances: Words,
    /// The costs, indexed by the first address modulo `PERIOD`. `known` flags the valid ones.
    costs: [Traffic; PERIOD as usize],
    known: u32,
}

impl Memo {
    #[inline(always)]
    pub(super) fn count(&mut self, request: Request<'_>, placement: &Placement, sum: &mut BySpace) {
        let (Request { address, base, mask, .. }, lane) = (request, first_lane(request.mask));
        let (first, space, outline) = (request.at(lane), request.space_in(lane), base.outline());
        let region = first >> REGION_BITS;
        let mut is_same = (self.mask, self.region, self.outline) == (mask, region, outline);
        if outline.is_none() {
            let Some(distances) = distances(base, mask, address.is_narrow) else {
                return request.add_by_space(placement, sum);
            };
            let mut changes = 0;
            for (new, old) in distances.iter().zip(&self.distances) {
                changes |= new ^ old;
            }
            if changes != 0 {
                (self.distances, is_same) = (distances, false);
            }
        }
        if !is_same {
            (self.mask, self.region, self.outline, self.known) = (mask, region, outline, 0);
        }
        let start = (first % PERIOD) as usize;
        if self.known & 1 << start == 0 {
            self.costs[start] = request.traffic(space, placement);
            self.known |= 1 << start;
        }
        sum.add(space, self.costs[start]);
    }
}

/// Returns each address's distance from the first, or `None` if their high 32 bits differ.
#[inline(always)]
fn distances(base: &Contents, mask: Mask, is_narrow: bool) -> Option<Words> {
    let is_near =
        is_narrow || from_first(&base.half(true), mask).iter().fold(0, |all, high| all | high) == 0;
    if is_near { Some(from_first(&base.half(false), mask)) } else { None }
}

#[inline(always)]
fn from_first(values: &Words, mask: Mask) -> Words {
    let first = values[first_lane(mask)];
    let distances = words(|lane| values[lane].wrapping_sub(first));
    if mask == ALL { distances } else { choose(mask, &distances, &[0; LANES]) }
}
