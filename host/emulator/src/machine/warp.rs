//! Thirty-two threads that diverge and reconverge, as on sm_70 and later.

use std::sync::Arc;

use super::collective::Exchange;
use super::grid::Launch;
use super::paths::{Path, Paths};
use super::{Frame, Machine, Position, Registers};
use crate::fault::{Cause, Fault, Trap};
use crate::lanes::{LANES, Mask, Row, first_lane, mask_where};
use crate::memory::{Bytes, View};
use crate::program::{Block, Exit, Origin, Source, Step};

/// How many blocks a warp runs before others get a turn, and how many of them a poll counts for.
/// Without turns, a thread that spins would starve the one that it waits for.
const TURN: i32 = 1 << 16;
const POLL: i32 = TURN / 16;

pub(super) type Outcome<T = ()> = Result<T, Box<Fault>>;

pub(super) struct Warp<'l> {
    pub(super) launch: &'l Launch<'l>,
    pub(super) position: Position,
    pub(super) registers: Vec<Row>,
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
        }
    }

    /// Starts the kernel for another block.
    pub(super) fn start(&mut self, block: [u32; 3]) {
        let threads = self.launch.shape.threads() - self.position.warp * LANES as u32;
        let frame = Frame::outermost(self.launch.kernel);
        self.position.block = block;
        self.alive = Mask::MAX >> (LANES as u32).saturating_sub(threads);
        self.make_room(frame);
        self.ready.push(Path { mask: self.alive, frame, callers: Vec::new(), steps: 0 });
    }

    pub(super) fn can_run(&self) -> bool {
        !self.ready.is_empty() || !self.yielded.is_empty()
    }

    /// Runs until the turn is over, or until every lane has exited or waits.
    pub(super) fn take_turn(&mut self, shared: &[Option<Bytes>]) -> Outcome {
        if self.ready.is_empty() {
            std::mem::swap(&mut self.ready, &mut self.yielded);
        }
        let mut turn = TURN;
        while let Some(mut path) = self.ready.pop() {
            if turn <= 0 {
                self.yielded.push(path);
                break;
            }
            let block = path.block(self.launch.program);
            turn -= if block.polls { POLL } else { 1 };
            let leaving = self.execute(block, &mut path, shared)?;
            match &block.exit {
                Some(exit) if leaving != 0 => {
                    if leaving != path.mask {
                        let staying = path.split_off(path.mask & !leaving);
                        self.ready.push(staying.at(block.next));
                    }
                    self.take_exit(exit, path)?;
                }
                _ => self.ready.push(path.at(block.next)),
            }
        }
        Ok(())
    }

    /// Runs a block's steps, and gives the lanes that take its exit.
    fn execute(
        &mut self,
        block: &Block,
        path: &mut Path,
        shared: &[Option<Bytes>],
    ) -> Outcome<Mask> {
        let launch = self.launch;
        let mut machine = Machine {
            registers: Registers(&mut self.registers[path.frame.first_register..]),
            memory: View {
                program: launch.program,
                global: &launch.global,
                params: &launch.params,
                shared,
                stacks: &self.stacks,
                callers: &path.callers,
                frame: path.frame,
            },
            position: &self.position,
            clock: path.steps,
        };
        for step in &block.steps {
            let mask = machine.registers.passing(step.guard, path.mask);
            machine.clock += 1;
            if mask != 0
                && let Err(trap) = (step.action)(&mut machine, mask)
            {
                return Err(self.fault(*trap, &step.origin, path));
            }
        }
        let Some(exit) = &block.exit else {
            path.steps = machine.clock;
            return Ok(0);
        };
        let leaving = machine.registers.passing(exit.guard, path.mask);
        path.steps = machine.clock + 1;
        if path.steps > launch.step_limit {
            return Err(self.path_fault(Cause::Endless(launch.step_limit), path));
        }
        Ok(leaving)
    }

    fn take_exit(&mut self, exit: &Step<Exit>, mut path: Path) -> Outcome {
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
                self.complete_collectives()?;
            }
            Exit::Barrier(_) => self.at_barrier.push(path),
            Exit::Collective(collective) => self.join_collective(collective, path)?,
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
            thread: self.position.thread.each_ref().map(|row| row[trap.lane] as u32),
            block: self.position.block,
        })
    }
}
