//! Thirty-two threads that diverge and reconverge, as on sm_70 and later.

use std::sync::Arc;

use super::block::Shared;
use super::collective::Exchange;
use super::grid::Launch;
use super::paths::{Path, Paths};
use super::{AlignedRow, AsyncCopies, Frame, Position, Registers};
use crate::check::Undefined;
use crate::fault::{Cause, Fault, Trap};
use crate::lanes::{LANES, Mask, Row, first_lane, lanes, mask_where};
use crate::memory::{Bytes, Recent};
use crate::program::{Exit, Origin, Source, Step};
use crate::simd::widest;

/// How many rounds of a loop that may be waiting a warp runs before others get a turn. Without
/// turns, a thread that spins would starve the one that it waits for.
const POLLS_IN_A_TURN: u32 = 16;

pub(super) type Outcome<T = ()> = Result<T, Box<Fault>>;

pub(super) struct Warp<'l> {
    pub(super) launch: &'l Launch<'l>,
    pub(super) position: Position,
    pub(super) registers: Vec<AlignedRow>,
    /// By lane; empty until a function needs a stack.
    pub(super) stacks: Vec<Bytes>,
    /// The lanes that have not exited.
    pub(super) alive: Mask,
    pub(super) ready: Paths,
    /// Paths that have used up a turn. They go on when no other path can.
    yielded: Paths,
    pub(super) at_barrier: Paths,
    pub(super) at_collective: Paths,
    pub(super) exchange: Exchange,
    pub(super) recent: Recent<'l>,
    pub(super) copies: AsyncCopies,
    pub(super) undefined: Undefined,
    /// By lane, the last block of the kernel in which it stored; 0 if none.
    pub(super) last_store: Row,
}

impl<'l> Warp<'l> {
    pub(super) fn new(launch: &'l Launch<'l>, index: u32) -> Self {
        let thread = std::array::from_fn(|axis| {
            std::array::from_fn(|lane| {
                launch.shape.thread_index(index * LANES as u32 + lane as u32)[axis].into()
            })
        });
        Self {
            launch,
            position: Position { shape: launch.shape, block: [0; 3], warp: index, thread },
            registers: Vec::new(),
            stacks: Vec::new(),
            alive: 0,
            ready: Paths::default(),
            yielded: Paths::default(),
            at_barrier: Paths::default(),
            at_collective: Paths::default(),
            exchange: Exchange::default(),
            recent: Recent::default(),
            copies: AsyncCopies::default(),
            undefined: Undefined::default(),
            last_store: [0; LANES],
        }
    }

    /// Starts the kernel for another block.
    pub(super) fn start(&mut self, block: [u32; 3]) {
        let frame = Frame::outermost(self.launch.kernel);
        self.position.block = block;
        self.alive = self.launched();
        self.last_store = [0; LANES];
        self.copies.clear();
        self.undefined.clear();
        self.make_room(frame, self.alive);
        self.ready.push(Path::new(self.alive, frame));
    }

    /// The lanes that have a thread: all but some of a block's last warp.
    pub(super) fn launched(&self) -> Mask {
        let threads = self.launch.shape.threads() - self.position.warp * LANES as u32;
        Mask::MAX >> (LANES as u32).saturating_sub(threads)
    }

    pub(super) fn can_run(&self) -> bool {
        !self.ready.is_empty() || !self.yielded.is_empty()
    }

    /// The indices in the block of the threads in `mask`.
    pub(super) fn threads(&self, mask: Mask) -> impl Iterator<Item = usize> {
        lanes(mask).map(|lane| self.position.warp as usize * LANES + lane)
    }

    /// Runs until the turn is over, or until every lane has exited or waits.
    pub(super) fn take_turn(&mut self, shared: &mut Shared) -> Outcome {
        if self.ready.is_empty() {
            std::mem::swap(&mut self.ready, &mut self.yielded);
        }
        widest(
            #[inline(always)]
            || self.run_paths(shared),
        )
    }

    #[inline(always)]
    fn run_paths(&mut self, shared: &mut Shared) -> Outcome {
        let (mut blocks, mut polls) = (0, 0);
        while let Some(mut path) = self.ready.pop() {
            let code = &self.launch.program.functions[path.frame.function].blocks;
            // A path goes on by itself for as long as it is whole, and ahead of no other.
            loop {
                let block = &code[path.frame.block];
                (blocks, polls) = (blocks + 1, polls + u32::from(block.polls));
                if polls > POLLS_IN_A_TURN || blocks > shared.turn {
                    // Or an endless loop would reach its limit in every warp before it did in one.
                    shared.turn =
                        shared.turn.saturating_mul(if blocks > shared.turn { 2 } else { 1 });
                    self.yielded.push(path);
                    return Ok(());
                }
                let leaving = self.execute(block, &mut path, shared)?;
                path.frame.block = match &block.exit {
                    Some(Step { action: Exit::Jump(target), .. }) if leaving == path.mask => {
                        *target
                    }
                    Some(exit) if leaving != 0 => {
                        if leaving != path.mask {
                            let staying = path.split_off(path.mask & !leaving);
                            self.ready.push(staying.at(block.next));
                        }
                        break self.take_exit(exit, path, shared)?;
                    }
                    _ => block.next,
                };
                if self.ready.iter().next().is_some_and(|first| first.place_cmp(&path).is_le()) {
                    break self.ready.push(path);
                }
            }
        }
        Ok(())
    }

    fn take_exit(&mut self, exit: &Step<Exit>, mut path: Path, shared: &mut Shared) -> Outcome {
        match &exit.action {
            Exit::Jump(target) => self.ready.push(path.at(*target)),
            Exit::Switch { index, targets } => {
                while let Some((index, same)) = self.split_by(index, &mut path) {
                    let Some(&target) = targets.get(index as u32 as usize) else {
                        return Err(self.path_fault(
                            Cause::BadJump("the index is past the last branch target"),
                            &same,
                        ));
                    };
                    self.ready.push(same.at(target));
                }
            }
            Exit::Call(call) => {
                while let Some((address, same)) = self.split_by(&call.callee, &mut path) {
                    self.call(call, address, same)?;
                }
            }
            Exit::Return if !path.callers.is_empty() => self.return_from_call(path),
            Exit::Return | Exit::End => {
                self.alive &= !path.mask;
                self.complete_collectives(shared)?;
            }
            Exit::Barrier(_) => self.at_barrier.push(path),
            Exit::Collective(collective) => self.join_collective(collective, path, shared)?,
        }
        Ok(())
    }

    /// Takes from `path` the lanes in which `source` has the same value as in its first.
    fn split_by(&mut self, source: &Source, path: &mut Path) -> Option<(u64, Path)> {
        let registers = self.registers_of(path);
        let row = registers.read(source);
        let value = row[first_lane(path.mask)];
        let same = path.mask & mask_where(row, |other| other == value);
        (same != 0).then(|| (value, path.split_off(same)))
    }

    pub(super) fn registers_of(&mut self, path: &Path) -> Registers<'_> {
        Registers(&mut self.registers[path.frame.first_register..])
    }

    /// A fault of the first lane of `path`, at the exit that it has reached.
    pub(super) fn path_fault(&self, cause: Cause, path: &Path) -> Box<Fault> {
        let trap = Trap { lane: first_lane(path.mask), cause };
        self.fault(trap, &path.exit(self.launch.program).origin, path)
    }

    #[cold]
    pub(super) fn fault(&self, trap: Trap, origin: &Arc<Origin>, path: &Path) -> Box<Fault> {
        let functions = &self.launch.program.functions;
        // Library code carries no lines; the nearest call into it has the user's.
        let calls = path.callers.iter().rev().filter_map(|frame| {
            functions[frame.function].blocks[frame.block].exit.as_ref().map(|call| &call.origin)
        });
        let source = [origin].into_iter().chain(calls).find_map(|origin| origin.source.clone());
        Box::new(Fault {
            kernel: functions[self.launch.kernel].name.clone(),
            cause: trap.cause,
            origin: Origin { source, ..Origin::clone(origin) },
            thread: self.position.thread_in(trap.lane),
            block: self.position.block,
        })
    }
}
