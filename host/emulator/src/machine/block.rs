//! One block of threads at a time. Its storage is reused for the next.

use super::barrier::Barriers;
use super::grid::Launch;
use super::warp::{Outcome, Warp};
use crate::check::Races;
use crate::fault::Cause;
use crate::lanes::LANES;
use crate::memory::Bytes;

/// Shared memory starts as this, a NaN, so that a kernel which counts on zeros goes visibly wrong.
const UNWRITTEN: u8 = 0xff;

/// The blocks of instructions in a warp's first turn.
const FIRST_TURN: u64 = 1 << 16;

/// What the warps of a block have in common.
pub(super) struct Shared {
    /// By region.
    pub(super) memory: Vec<Option<Bytes>>,
    pub(super) races: Option<Races>,
    pub(super) turn: u64,
    /// The instructions that warps have executed, in this block and the runner's earlier ones.
    pub(super) executed: u64,
}

pub(super) struct BlockRunner<'l> {
    launch: &'l Launch<'l>,
    warps: Vec<Warp<'l>>,
    shared: Shared,
}

impl<'l> BlockRunner<'l> {
    pub(super) fn new(launch: &'l Launch<'l>) -> Self {
        let program = launch.program;
        let mut memory: Vec<_> = program.shared.iter().map(|_| None).collect();
        for &region in &program.functions[launch.kernel].shared {
            let size =
                if region == 0 { launch.shape.dynamic_shared } else { program.shared[region].size };
            memory[region] = Some(Bytes::new_tracked(size));
        }
        let warps = 0..launch.shape.threads().div_ceil(LANES as u32);
        let shared = Shared {
            memory,
            races: launch.settings.checks_races.then(|| Races::new(launch.shape)),
            turn: FIRST_TURN,
            executed: 0,
        };
        Self { launch, warps: warps.map(|index| Warp::new(launch, index)).collect(), shared }
    }

    pub(super) fn executed(&self) -> u64 {
        self.shared.executed
    }

    /// Runs the block to its end, unless it is `abandoned` between two turns.
    pub(super) fn run(&mut self, block: u64, abandoned: impl Fn() -> bool) -> Outcome {
        for bytes in self.shared.memory.iter_mut().flatten() {
            bytes.as_mut_slice().fill(UNWRITTEN);
            bytes.mark_written(0..bytes.len(), false);
        }
        self.shared.races.iter_mut().for_each(|races| races.start_block(block));
        self.shared.turn = FIRST_TURN;
        let index = self.launch.shape.block_index(block);
        self.warps.iter_mut().for_each(|warp| warp.start(index));

        let mut barriers = Barriers::default();
        while self.warps.iter().any(Warp::can_run) {
            if abandoned() {
                return Ok(());
            }
            for index in 0..self.warps.len() {
                if self.warps[index].can_run() {
                    self.warps[index].take_turn(&mut self.shared)?;
                    barriers.update(&mut self.warps, index, self.shared.races.as_mut())?;
                }
            }
        }

        // A warp-level wait is the likelier cause: barriers only wait for it in turn.
        let at_collectives = self.warps.iter().map(|warp| (warp, &warp.at_collective));
        let at_barriers = self.warps.iter().map(|warp| (warp, &warp.at_barrier));
        let stuck = at_collectives
            .chain(at_barriers)
            .find_map(|(warp, paths)| Some((warp, paths.iter().next()?)));
        stuck.map_or(Ok(()), |(warp, path)| Err(warp.path_fault(Cause::Deadlock, path)))
    }
}
