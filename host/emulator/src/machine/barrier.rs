//! A thread block's barriers. A warp arrives once all its live lanes are at the barrier. Warps that
//! have exited do not count.

use super::contents::Line;
use super::core::Core;
use super::observer::{Attention, Gathering};
use super::paths::Path;
use super::warp::{Outcome, Warp};
use crate::fault::Cause;
use crate::lanes::{LANES, Mask, first_lane, lanes};
use crate::program::{Barrier, Function, Register};

const BARRIERS: usize = 16;

/// The state of a block's barriers. Sets of warps are stored as a [`Mask`], like sets of lanes.
#[derive(Default)]
pub(super) struct Barriers {
    pending: [Pending; BARRIERS],
    /// One bit for each barrier that has had an arrival.
    in_use: u32,
}

#[derive(Clone, Copy, Default)]
struct Pending {
    arrived: Mask,
    waiting: Mask,
    /// `None` if the barrier waits for every live warp.
    expected_warps: Option<u32>,
    /// The number of threads that have arrived. `votes` counts those whose predicate is true.
    threads: u32,
    votes: u32,
}

impl Barriers {
    pub(super) fn clear(&mut self) {
        for id in lanes(std::mem::take(&mut self.in_use)) {
            self.pending[id] = Pending::default();
        }
    }

    /// Fast path: records the arrival of a warp that is converged at `__syncthreads`. Returns
    /// false, and does nothing, for any other warp.
    #[inline(always)]
    pub(super) fn count_plain(&mut self, warp: &Warp<'_>) -> bool {
        let is_plain = warp.held.is_some_and(|(barrier, _)| barrier.is_plain);
        if is_plain {
            let (pending, bit) = (&mut self.pending[0], 1 << warp.position.warp);
            pending.arrived |= bit;
            pending.waiting |= bit;
            pending.threads += warp.alive.count_ones();
            pending.expected_warps = None;
            self.in_use |= 1;
        }
        is_plain
    }

    /// Records the arrival of `warp`, if all its live lanes have just reached a barrier.
    #[inline(always)]
    pub(super) fn count<'l>(&mut self, warp: &mut Warp<'l>, core: &mut Core<'_, 'l>) -> Outcome {
        let (id, waits) = if let Some((barrier, _)) = warp.held {
            (self.count_path(warp, &warp.path, barrier), barrier.waits)
        } else if warp.at_barrier.is_empty() || warp.at_barrier.lanes() != warp.alive {
            return Ok(());
        } else {
            self.count_divergent(warp)?
        };
        let bit = 1 << warp.position.warp;
        self.in_use |= 1 << id;
        self.pending[id].arrived |= bit;
        if waits {
            self.pending[id].waiting |= bit;
        } else {
            if core.attention >= Attention::Accesses {
                core.observer.threads_meet(
                    warp.position.seat,
                    Gathering::Arrival { barrier: id, warp: warp.position.warp },
                );
            }
            release(warp, &self.pending[id]);
        }
        Ok(())
    }

    /// Records the arrival of one path's lanes, and returns the barrier's number.
    #[inline(always)]
    fn count_path(&mut self, warp: &Warp<'_>, path: &Path<'_>, barrier: &Barrier) -> usize {
        let contents =
            |register: Register| &warp.registers[path.first_register() + register.index()];
        let value = |register| contents(register).lane(first_lane(path.mask)) as u32;
        let id = value(barrier.id) as usize % BARRIERS;
        let pending = &mut self.pending[id];
        pending.expected_warps =
            barrier.threads.map(|threads| value(threads).div_ceil(LANES as u32));
        pending.threads += path.mask.count_ones();
        if let Some(reduction) = &barrier.reduction {
            pending.votes += (contents(reduction.predicate).truth() & path.mask).count_ones();
        }
        id
    }

    /// Records the arrival of a divergent warp. Returns the barrier's number, and whether the warp
    /// waits there.
    #[inline(never)]
    fn count_divergent(&mut self, warp: &Warp<'_>) -> Outcome<(usize, bool)> {
        let (mut earlier, mut waits) = (None, false);
        for path in warp.at_barrier.iter() {
            let barrier = barrier_at(path, warp.launch.kernel);
            let id = self.count_path(warp, path, barrier);
            if let Some((earlier_id, aligned)) = earlier.replace((id, barrier.aligned))
                && (earlier_id != id || aligned || barrier.aligned)
            {
                return Err(warp.path_fault(Cause::DivergentBarrier, path));
            }
            waits |= barrier.waits;
        }
        Ok((earlier.map_or(0, |(id, _)| id), waits))
    }

    /// Opens every barrier that is complete, and returns the warps that were released.
    #[inline(always)]
    pub(super) fn open<'l>(
        &mut self,
        warps: &mut [Warp<'l>],
        alive: Mask,
        core: &mut Core<'_, 'l>,
    ) -> Outcome<Mask> {
        let mut released = 0;
        for id in lanes(self.in_use) {
            let pending = &self.pending[id % BARRIERS];
            let is_complete = match pending.expected_warps {
                Some(expected) => pending.arrived.count_ones() >= expected,
                None => alive & !pending.arrived == 0,
            };
            if is_complete {
                released |= self.open_one(id, warps, core)?;
            }
        }
        Ok(released)
    }

    #[inline(never)]
    fn open_one<'l>(
        &mut self,
        id: usize,
        warps: &mut [Warp<'l>],
        core: &mut Core<'_, 'l>,
    ) -> Outcome<Mask> {
        let pending = std::mem::take(&mut self.pending[id]);
        if pending.expected_warps.is_none() && pending.threads < warps[0].launch.shape.threads() {
            check_absentees(warps, &pending)?;
        }
        if core.attention >= Attention::Accesses {
            let is_whole = pending.expected_warps.is_none()
                || pending.waiting.count_ones() as usize == warps.len();
            core.observer.threads_meet(
                warps[0].position.seat,
                Gathering::Warps { barrier: id, warps: pending.waiting, is_whole },
            );
        }
        for index in lanes(pending.waiting) {
            release(&mut warps[index], &pending);
        }
        self.in_use &= !(1 << id);
        Ok(pending.waiting)
    }
}

/// Checks that each thread missing from a block-wide barrier exited before the barrier, instead of
/// skipping it.
fn check_absentees(warps: &[Warp<'_>], pending: &Pending) -> Outcome {
    let waiter = &warps[first_lane(pending.waiting)];
    let Some(path) = waiter.held_paths().next() else { return Ok(()) };
    for warp in warps {
        if let Some(lane) = warp.went_past(warp.launched() & !warp.alive, path) {
            let thread = warp.launch.shape.thread_index(warp.position.warp, lane).into();
            return Err(waiter.path_fault(Cause::SkippedBarrier { thread }, path));
        }
    }
    Ok(())
}

#[inline(always)]
fn release(warp: &mut Warp<'_>, pending: &Pending) {
    let kernel = warp.launch.kernel;
    if let Some((barrier, next)) = warp.held.take() {
        if barrier.reduction.is_none() {
            warp.path.block = next;
            return;
        }
        warp.at_barrier.push(std::mem::take(&mut warp.path));
    }
    while let Some(path) = warp.at_barrier.pop() {
        if let Some(reduction) = &barrier_at(&path, kernel).reduction {
            let result = Line::flat((reduction.combine)(pending.votes, pending.threads).into());
            warp.registers_of(&path)[reduction.result].set_line(result, path.mask);
        }
        warp.ready.push(path.resumed(kernel));
    }
}

#[inline(always)]
fn barrier_at<'l>(path: &Path<'l>, kernel: &'l Function) -> &'l Barrier {
    path.code(kernel).barrier().expect("only a barrier holds a path")
}
