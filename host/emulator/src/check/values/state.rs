//! The taint tracker's state for each block and warp, and how calls and shuffles propagate taint.

use std::ops::Range;

use super::accumulators::Accumulators;
use super::stack::StackMarks;
use super::taint::{Taint, Taints};
use crate::fault::Cause;
use crate::lanes::{LANES, Mask, Words, has_lane, mask_where};
use crate::machine::{Launch, Location, Site};
use crate::memory::Marks;
use crate::program::{Action, Function, Register, Step};

pub(in crate::check) struct Values<'l> {
    launch: &'l Launch<'l>,
    pub(super) checks_init: bool,
    pub(super) checks_nan: bool,
    pub(super) seats: Vec<Seat>,
    /// Indexed by seat, then by warp.
    pub(super) warps: Vec<Vec<Warp<'l>>>,
    pub(super) running: Running<'l>,
}

/// The state of one running block. Later blocks reuse the slot.
pub(super) struct Seat {
    /// The written bytes of each shared-memory region.
    pub(super) shared: Vec<Option<Marks>>,
    pub(super) stored: StoredTaints,
    /// Whether the state may have changed since the block started, and so needs a reset.
    is_used: bool,
}

#[derive(Default)]
pub(super) struct Warp<'l> {
    pub(super) taints: Taints,
    pub(super) stack: StackMarks,
    /// The taint of the values that the lanes have supplied to a shuffle.
    pub(super) offered: Taint,
    pub(super) accumulators: Accumulators<'l>,
}

/// The last undefined values stored in shared memory, so that a load of one can report its original
/// source.
#[derive(Default)]
pub(super) struct StoredTaints(Vec<Stored>);

struct Stored {
    region: usize,
    positions: Range<usize>,
    taint: Taint,
}

impl StoredTaints {
    const REMEMBERED: usize = 64;

    pub(super) fn add(&mut self, region: usize, positions: Range<usize>, taint: &Taint) {
        if self.0.len() == Self::REMEMBERED {
            self.0.remove(0);
        }
        self.0.push(Stored { region, positions, taint: taint.clone() });
    }

    pub(super) fn find(&self, region: usize, position: usize) -> Option<&Taint> {
        let is_there =
            |stored: &&Stored| stored.region == region && stored.positions.contains(&position);
        self.0.iter().rfind(is_there).map(|stored| &stored.taint)
    }
}

/// State that is carried between the observer events of the current instruction.
#[derive(Default)]
pub(super) struct Running<'l> {
    /// A float instruction whose results are still to be checked, with the lanes in which no
    /// operand is a NaN, and the lanes in which all operands are finite.
    pub(super) floats: Option<(&'l Step, Mask, Mask)>,
    /// What a matrix instruction does, and how many pieces it has moved.
    pub(super) matrix: Option<(&'l Action, usize)>,
    /// For each lane of an asynchronous copy, a bit for each unwritten byte that it has read.
    pub(super) unwritten: [u32; LANES],
    /// Whether a load in the current basic block may have produced an undefined value.
    pub(super) has_loaded_undefined: bool,
}

impl<'l> Values<'l> {
    pub(in crate::check) fn new(
        launch: &'l Launch<'l>,
        checks_init: bool,
        checks_nan: bool,
    ) -> Self {
        Self {
            launch,
            checks_init,
            checks_nan,
            seats: Vec::new(),
            warps: Vec::new(),
            running: Running::default(),
        }
    }

    pub(in crate::check) fn start_block(&mut self, seat: usize) {
        self.seats.resize_with(self.seats.len().max(seat + 1), || Seat {
            shared: self.launch.program.shared.iter().map(|_| None).collect(),
            stored: StoredTaints::default(),
            is_used: false,
        });
        let new_warps = || (0..self.launch.shape.warps()).map(|_| Warp::default()).collect();
        self.warps.resize_with(self.seats.len(), new_warps);
        let (warps, seat) = (&mut self.warps[seat], &mut self.seats[seat]);
        if std::mem::take(&mut seat.is_used) {
            for &region in &self.launch.kernel.shared {
                seat.shared[region].iter_mut().for_each(Marks::clear);
            }
            for warp in warps {
                warp.taints.clear();
                warp.stack.forget_undefined();
                warp.offered = Taint::default();
                warp.accumulators = Accumulators::default();
            }
            seat.stored.0.clear();
        }
    }

    pub(super) fn warp(&mut self, site: &Site<'_, 'l>) -> &mut Warp<'l> {
        self.seats[site.seat()].is_used = true;
        let warp = &mut self.warps[site.seat()][site.warp()];
        warp.taints.first = site.first_register();
        warp
    }

    pub(in crate::check) fn start_function(
        &mut self,
        site: &Site<'_, 'l>,
        function: &'l Function,
        locals: Range<usize>,
    ) {
        let (lanes, checks_init) = (site.lanes(), self.checks_init);
        let warp = self.warp(site);
        let unset = function.unset_registers.clone();
        for index in 0..if checks_init { unset.start } else { unset.end } {
            warp.taints.define(&[Register(index as u32)], lanes);
        }
        if checks_init {
            warp.taints.unset(unset, lanes);
        }
        warp.stack.set(locals, lanes, 0);
    }

    pub(in crate::check) fn pass(&mut self, site: &Site<'_, 'l>, from: Location, to: Location) {
        let (lanes, checks_init) = (site.lanes(), self.checks_init);
        let Warp { taints, stack, .. } = self.warp(site);
        match (from, to) {
            (Location::Register(from), Location::Register(to)) => {
                taints.set_at(to, &taints.at(from, lanes), lanes)
            }
            (Location::Register(from), Location::Stack(to)) => {
                stack.store(to, lanes, &taints.at(from, lanes))
            }
            (Location::Stack(from), Location::Stack(to)) => stack.copy(from, to.start, lanes),
            (Location::Stack(from), Location::Register(to)) => {
                let unwritten = lanes & !stack.any(from.clone());
                let unset = Taint::unset(if checks_init { unwritten } else { 0 });
                taints.set_at(to, &stack.stored(from, unwritten).or(unset), lanes);
            }
        }
    }

    pub(in crate::check) fn shuffle(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        to: Register,
        sources: &Words,
        group: Mask,
    ) {
        let (source, warp) = (|lane: usize| sources[lane] as usize % LANES, self.warp(site));
        let in_vain = site.lanes() & mask_where(|lane| !has_lane(group, source(lane)));
        let mut taint =
            Taint::new(in_vain, site, step, |lane| Cause::AbsentLane { lane: source(lane) });
        if warp.offered.lanes != 0 {
            taint = taint.or(warp.offered.moved(source).only(!in_vain));
        }
        warp.taints.set(to, &taint, site.lanes());
    }
}
