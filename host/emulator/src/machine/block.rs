//! One block of threads at a time. Its storage is reused for the next.

use super::barrier::Barriers;
use super::grid::Launch;
use super::warp::{Outcome, Warp};
use crate::fault::Cause;
use crate::lanes::LANES;
use crate::memory::Bytes;

/// Shared memory starts as this, a NaN, so that a kernel which counts on zeros goes visibly wrong.
const UNWRITTEN: u8 = 0xff;

pub(super) struct BlockRunner<'l> {
    warps: Vec<Warp<'l>>,
    shared: Vec<Option<Bytes>>,
}

impl<'l> BlockRunner<'l> {
    pub(super) fn new(launch: &'l Launch<'l>) -> Self {
        let program = launch.program;
        let mut shared: Vec<_> = program.shared.iter().map(|_| None).collect();
        for &region in &program.functions[launch.kernel].shared {
            let size =
                if region == 0 { launch.shape.dynamic_shared } else { program.shared[region].size };
            shared[region] = Some(Bytes::new(size));
        }
        let warps = 0..launch.shape.threads().div_ceil(LANES as u32);
        Self { warps: warps.map(|index| Warp::new(launch, index)).collect(), shared }
    }

    /// Runs the block to its end, unless it is `abandoned` between two turns.
    pub(super) fn run(&mut self, block: [u32; 3], abandoned: impl Fn() -> bool) -> Outcome {
        self.shared.iter_mut().flatten().for_each(|bytes| bytes.as_mut_slice().fill(UNWRITTEN));
        self.warps.iter_mut().for_each(|warp| warp.start(block));

        let mut barriers = Barriers::default();
        while self.warps.iter().any(Warp::can_run) {
            if abandoned() {
                return Ok(());
            }
            for index in 0..self.warps.len() {
                if self.warps[index].can_run() {
                    self.warps[index].take_turn(&self.shared)?;
                    barriers.update(&mut self.warps, index)?;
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
