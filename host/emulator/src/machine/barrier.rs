//! The barriers of a block. A warp arrives when all its live lanes wait; exited warps do not count.

use super::paths::Path;
use super::warp::{Outcome, Warp};
use crate::fault::Cause;
use crate::isa::Barrier;
use crate::lanes::{LANES, Mask, first_lane, mask_where};
use crate::program::{Exit, Program};

const BARRIERS: usize = 16;

#[derive(Default)]
pub(super) struct Barriers([Pending; BARRIERS]);

#[derive(Clone, Copy, Default)]
struct Pending {
    /// One bit a warp.
    waiting: u32,
    arrived_warps: u32,
    /// `None` for every warp that is alive.
    expected_warps: Option<u32>,
    /// The threads that have arrived, and those of them whose predicate is true.
    threads: u32,
    votes: u32,
}

impl Barriers {
    /// Counts the warp at `index` if it has newly arrived, and opens what barriers it can.
    pub(super) fn update(&mut self, warps: &mut [Warp<'_>], index: usize) -> Outcome {
        let warp = &mut warps[index];
        let waiting = warp.at_barrier.iter().fold(0, |mask, path| mask | path.mask);
        if waiting != 0
            && waiting == warp.alive
            && self.0.iter().all(|barrier| barrier.waiting >> index & 1 == 0)
        {
            self.arrive(warp, index)?;
        }

        for barrier in self.0.iter_mut().filter(|barrier| barrier.arrived_warps > 0) {
            let alive = || warps.iter().filter(|warp| warp.alive != 0).count() as u32;
            if barrier.arrived_warps >= barrier.expected_warps.unwrap_or_else(alive) {
                let barrier = std::mem::take(barrier);
                crate::lanes::lanes(barrier.waiting)
                    .for_each(|index| release(&mut warps[index], &barrier));
            }
        }
        Ok(())
    }

    fn arrive(&mut self, warp: &mut Warp<'_>, index: usize) -> Outcome {
        let program = warp.launch.program;
        let paths = warp.at_barrier.extract(Mask::MAX);
        let mut ids = Vec::new();
        for path in &paths {
            let instruction = barrier_at(path, program);
            let registers = warp.registers_of(path);
            let first = |source| registers.read(source)[first_lane(path.mask)] as u32;
            let id = first(&instruction.id) as usize % BARRIERS;
            let barrier = &mut self.0[id];
            barrier.expected_warps =
                instruction.threads.as_ref().map(|threads| first(threads).div_ceil(LANES as u32));
            barrier.threads += path.mask.count_ones();
            if let Some(reduction) = &instruction.reduction {
                let votes =
                    mask_where(registers.read(&reduction.predicate), |value| value & 1 != 0);
                barrier.votes += (votes & path.mask).count_ones();
            }
            ids.push(id);
            if id != ids[0] || instruction.aligned && paths.len() > 1 {
                return Err(warp.path_fault(Cause::DivergentBarrier, path));
            }
        }

        let barrier = &mut self.0[ids[0]];
        barrier.arrived_warps += 1;
        for path in paths {
            if barrier_at(&path, program).waits {
                barrier.waiting |= 1 << index;
                warp.at_barrier.push(path);
            } else {
                warp.ready.push(path.resumed(program));
            }
        }
        Ok(())
    }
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
