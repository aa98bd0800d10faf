//! The barriers of a block. A warp arrives when all its live lanes wait; exited warps do not count.

use super::Registers;
use super::paths::Path;
use super::warp::{Outcome, Warp};
use crate::check::Races;
use crate::fault::Cause;
use crate::isa::Barrier;
use crate::lanes::{LANES, first_lane, lanes, mask_where};
use crate::program::{Exit, Program};

const BARRIERS: usize = 16;

#[derive(Default)]
pub(super) struct Barriers {
    pending: [Pending; BARRIERS],
    /// One bit for each barrier that has had an arrival, and for each warp that waits at one.
    in_use: u32,
    waiting: u32,
}

#[derive(Clone, Copy, Default)]
struct Pending {
    /// One bit a warp.
    arrived: u32,
    waiting: u32,
    /// `None` for every warp that is alive.
    expected_warps: Option<u32>,
    /// The threads that have arrived, and those of them whose predicate is true.
    threads: u32,
    votes: u32,
}

impl Barriers {
    /// Counts the warp at `index` if it has newly arrived, and opens what barriers it can.
    pub(super) fn update(
        &mut self,
        warps: &mut [Warp<'_>],
        index: usize,
        mut races: Option<&mut Races>,
    ) -> Outcome {
        let warp = &mut warps[index];
        let waiting = warp.at_barrier.iter().fold(0, |mask, path| mask | path.mask);
        if waiting != 0 && waiting == warp.alive && self.waiting >> index & 1 == 0 {
            self.arrive(warp, index)?;
        }

        for id in lanes(self.in_use) {
            let barrier = self.pending[id];
            let is_missing = |(index, warp): (usize, &Warp<'_>)| {
                barrier.arrived >> index & 1 == 0 && warp.alive != 0
            };
            let is_complete = match barrier.expected_warps {
                Some(expected) => barrier.arrived.count_ones() >= expected,
                // Warps take their turns in order, so the last is the likeliest to be missing.
                None => !warps.iter().enumerate().rev().any(is_missing),
            };
            if !is_complete {
                continue;
            }
            if barrier.expected_warps.is_none() && barrier.threads < warps[0].launch.shape.threads()
            {
                check_absentees(warps, &barrier)?;
            }
            if let Some(races) = &mut races {
                let threads = lanes(barrier.arrived)
                    .flat_map(|index| warps[index].threads(warps[index].launched()));
                races.meet(&Vec::from_iter(threads), barrier.expected_warps.is_none());
            }
            lanes(barrier.waiting).for_each(|index| release(&mut warps[index], &barrier));
            (self.pending[id], self.in_use, self.waiting) =
                (Pending::default(), self.in_use & !(1 << id), self.waiting & !barrier.waiting);
        }
        Ok(())
    }

    fn arrive(&mut self, warp: &mut Warp<'_>, index: usize) -> Outcome {
        let program = warp.launch.program;
        let mut first = None;
        for path in warp.at_barrier.iter() {
            let instruction = barrier_at(path, program);
            let registers = Registers(&mut warp.registers[path.frame.first_register..]);
            let value = |source| registers.read(source)[first_lane(path.mask)] as u32;
            let id = value(&instruction.id) as usize % BARRIERS;
            let barrier = &mut self.pending[id];
            barrier.expected_warps =
                instruction.threads.as_ref().map(|threads| value(threads).div_ceil(LANES as u32));
            barrier.threads += path.mask.count_ones();
            if let Some(reduction) = &instruction.reduction {
                let votes =
                    mask_where(registers.read(&reduction.predicate), |value| value & 1 != 0);
                barrier.votes += (votes & path.mask).count_ones();
            }
            if let Some((first_id, aligned)) = first.replace((id, instruction.aligned))
                && (first_id != id || aligned || instruction.aligned)
            {
                return Err(warp.path_fault(Cause::DivergentBarrier, path));
            }
        }

        let Some((id, _)) = first else { return Ok(()) };
        self.in_use |= 1 << id;
        self.pending[id].arrived |= 1 << index;
        if warp.at_barrier.iter().any(|path| barrier_at(path, program).waits) {
            self.pending[id].waiting |= 1 << index;
            self.waiting |= 1 << index;
        } else {
            release(warp, &self.pending[id]);
        }
        Ok(())
    }
}

/// The threads that are not at a barrier of the whole block must have left before it.
fn check_absentees(warps: &[Warp<'_>], barrier: &Pending) -> Outcome {
    let waiter = &warps[first_lane(barrier.waiting)];
    let Some(path) = waiter.at_barrier.iter().next() else { return Ok(()) };
    let skipper = warps
        .iter()
        .find_map(|warp| Some((warp, warp.went_past(warp.launched() & !warp.alive, path)?)));
    skipper.map_or(Ok(()), |(warp, lane)| {
        let thread = warp.position.thread_in(lane).into();
        Err(waiter.path_fault(Cause::SkippedBarrier { thread }, path))
    })
}

fn release(warp: &mut Warp<'_>, barrier: &Pending) {
    let program = warp.launch.program;
    while let Some(path) = warp.at_barrier.pop() {
        if let Some(reduction) = &barrier_at(&path, program).reduction {
            let result = (reduction.combine)(barrier.votes, barrier.threads).into();
            warp.registers_of(&path).write(reduction.result, &[result; _], path.mask);
        }
        warp.ready.push(path.resumed(program));
    }
}

fn barrier_at<'p>(path: &Path, program: &'p Program) -> &'p Barrier {
    match &path.exit(program).action {
        Exit::Barrier(barrier) => barrier,
        _ => unreachable!("only a barrier adds to `at_barrier`"),
    }
}
