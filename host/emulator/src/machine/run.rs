//! The general interpreter loop, which runs a warp's paths, their basic blocks and their ops.

use std::mem::take;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use super::copies::Copies;
use super::core::{Core, Turn};
use super::events::Handshake;
use super::executor::{self, Executor};
use super::matrix::multiply;
use super::meter::Metering;
use super::observer::{Attention, Site, are_told_together};
use super::paths::Path;
use super::position::Surroundings;
use super::registers::Registers;
use super::sprint::Stop;
use super::stretch::{Lanes, Stretch};
use super::view::View;
use super::warp::{Outcome, Warp};
use crate::fault::Cause;
use crate::lanes::{ALL, Mask, choose, first_lane, mask_where};
use crate::program::{Action, Block, Exit, ExitKind, Op, Register, Step};

impl<'l> Warp<'l> {
    /// Runs the warp until its turn is over, or until every lane has exited or is waiting.
    #[inline(always)]
    pub(super) fn take_turn(&mut self, core: &mut Core<'_, 'l>, is_tuned: bool) -> Outcome {
        if self.path.mask == 0 && self.ready.is_empty() {
            std::mem::swap(&mut self.ready, &mut self.yielded);
        }
        let mut turn = Turn { instructions: core.tally.turn, polls: 0 };
        loop {
            let mut unfinished = None;
            if is_tuned && self.can_sprint(core) {
                let Stop::Within(ops) = self.sprint(&mut turn, core) else {
                    if self.held.is_some() {
                        core.tally.note_polls(turn.polls);
                    }
                    return Ok(());
                };
                unfinished = Some(ops);
            }
            if self.walk(unfinished, &mut turn, core)?.is_break() {
                return Ok(());
            }
        }
    }

    /// Runs one basic block at a time, starting with the `unfinished` ops of the current block.
    /// Returns `Break` when the turn is over, and `Continue` when the fast path can take over.
    #[inline(never)]
    fn walk(
        &mut self,
        mut unfinished: Option<&'l [Op]>,
        turn: &mut Turn,
        core: &mut Core<'_, 'l>,
    ) -> Outcome<ControlFlow<()>> {
        // Always run the earliest path, so that lanes that are behind catch up and reconverge.
        while self.take_earliest_path() {
            let (blocks, is_alone) =
                (&self.path.frame(self.launch.kernel).function.blocks[..], self.ready.is_empty());
            loop {
                let block = &blocks[self.path.block];
                let ops = match unfinished.take() {
                    Some(ops) => ops,
                    None if self.can_sprint(core) => return Ok(Continue(())),
                    None => &block.ops,
                };
                turn.polls += u32::from(block.polls);
                if turn.polls > Turn::MOST_POLLS || turn.instructions == 0 {
                    // Double the turn when a warp uses it up. Otherwise an infinite loop would run
                    // almost to the step limit in every warp before any warp faulted.
                    core.tally.turn <<= u32::from(turn.instructions == 0);
                    core.tally.note_polls(turn.polls);
                    self.yielded.push(take(&mut self.path));
                    return Ok(Break(()));
                }
                turn.instructions = turn.instructions.saturating_sub(block.len.into());

                let leaving = self.execute(ops, block, core)?;
                match &block.exit {
                    Some(exit) if leaving != 0 => match &exit.kind {
                        ExitKind::Jump(target) if leaving == self.path.mask => {
                            self.path.block = *target
                        }
                        ExitKind::Barrier(barrier) if leaving == self.alive => {
                            core.tally.note_polls(turn.polls);
                            self.held = Some((barrier, block.next));
                            return Ok(Break(()));
                        }
                        _ => break self.take_exit(exit, block.next, leaving, core)?,
                    },
                    _ => self.path.block = block.next,
                }
                if !is_alone {
                    break;
                }
            }
        }
        Ok(Break(()))
    }

    /// Makes the earliest ready path the running one. Returns false if there is no path to run.
    #[inline(always)]
    fn take_earliest_path(&mut self) -> bool {
        if self
            .ready
            .first()
            .is_some_and(|first| self.path.mask == 0 || first.place_cmp(&self.path).is_le())
        {
            self.switch_path();
        }
        self.path.mask != 0
    }

    #[inline(never)]
    fn switch_path(&mut self) {
        self.ready.push(take(&mut self.path));
        self.path = self.ready.pop().unwrap_or_default();
    }

    /// Runs a block's remaining `ops`, and returns the lanes that take its exit.
    #[inline(always)]
    fn execute(
        &mut self,
        ops: &'l [Op],
        block: &'l Block,
        core: &mut Core<'_, 'l>,
    ) -> Outcome<Mask> {
        if self.attention == Attention::Steps {
            self.execute_observed(block, core)?;
        } else if !ops.is_empty() {
            self.execute_ops(ops, block, core)?;
        }
        let (launch, registers) =
            (self.launch, Registers(&mut self.registers[self.path.first_register()..]));
        let leaving = block
            .exit
            .as_ref()
            .map_or(0, |exit| registers.passing(exit.step.guard, self.path.mask));
        if let Some(meter) = &mut core.meter {
            meter.block(
                &Site { launch, position: &self.position, path: &self.path },
                block,
                leaving,
                &registers,
            );
        }

        self.path.steps += u64::from(block.len);
        core.tally.executed += u64::from(block.len);
        core.tally.spent += u64::from(block.cost);
        if self.path.steps > launch.limits.steps && block.exit.is_some() {
            return Err(self.path_fault(Cause::Endless(launch.limits.steps), &self.path));
        }
        if block.stores && launch.kernel.waits && self.path.calls.is_empty() {
            let Path { mask, block, .. } = self.path;
            self.last_store = if mask == ALL {
                [block as u32; _]
            } else {
                choose(mask, &[block as u32; _], &self.last_store)
            };
        }
        Ok(leaving)
    }

    /// Runs `block`, and reports each instruction to the observer before it runs.
    #[inline(never)]
    fn execute_observed(&mut self, block: &'l Block, core: &mut Core<'_, 'l>) -> Outcome {
        let (mut rest, mut told) = (&block.ops[..], 0);
        if core.observer.skips_steps(&self.site(&self.path), block) {
            told = block.steps.len();
            for ops in block.ops.split_inclusive(|op| matches!(op.action, Action::Load(_))) {
                self.execute_ops(ops, block, core)?;
                rest = &rest[ops.len()..];
                if core.observer.needs_steps() {
                    told = ops[ops.len() - 1].step as usize + 1;
                    break;
                }
            }
        }
        for ops in rest.chunk_by(|first, second| are_told_together(first, second, block)) {
            let end = ops[ops.len() - 1].step as usize + 1;
            self.tell_of_steps(block, told..end, core)?;
            self.execute_ops(ops, block, core)?;
            told = end;
        }
        self.tell_of_steps(block, told..block.steps.len() + 1, core)
    }

    #[inline(always)]
    fn tell_of_steps(
        &mut self,
        block: &'l Block,
        steps: Range<usize>,
        core: &mut Core<'_, 'l>,
    ) -> Outcome {
        let (site, last) = (
            Site { launch: self.launch, position: &self.position, path: &self.path },
            steps.end - 1,
        );
        let registers = Registers(&mut self.registers[self.path.first_register()..]);
        core.observer.steps(&site, block, steps, &registers).map_err(|trap| {
            let step = block
                .steps
                .get(last)
                .or(block.exit.as_ref().map(|exit| &exit.step))
                .or(block.steps.last());
            self.fault(*trap, step.expect("only an instruction can fault"), &self.path)
        })
    }

    #[inline(always)]
    fn execute_ops(
        &mut self,
        mut ops: &'l [Op],
        block: &'l Block,
        core: &mut Core<'_, 'l>,
    ) -> Outcome {
        while let [first, rest @ ..] = ops {
            // The observer must see this access, so `Stretch::run` would only return it unexecuted.
            if self.attention != Attention::Blocks
                && core.meter.is_none()
                && first.guard.is_none()
                && first.action.touches_memory()
            {
                self.execute_op(first, &block.steps[first.step as usize], core)?;
                ops = rest;
                continue;
            }
            let Self { launch, ref path, ref position, .. } = *self;
            let stretch = Stretch {
                lanes: Lanes { running: path.mask, writable: path.mask | !self.alive },
                memory: (self.attention == Attention::Blocks).then_some(&core.memory),
                surroundings: Surroundings {
                    launch,
                    position,
                    depth: path.calls.len(),
                    clock: path.steps,
                },
            };
            let site = Site { launch, position, path };
            let mut metering =
                core.meter.as_deref_mut().map(|meter| Metering { meter, site, block });
            let registers = Registers(&mut self.registers[path.first_register()..]);
            let [op, rest @ ..] = stretch.run(ops, registers, metering.as_mut()) else {
                break;
            };
            self.execute_op(op, &block.steps[op.step as usize], core)?;
            ops = rest;
        }
        Ok(())
    }

    /// The slow path, for an op that `Stretch::run` cannot handle.
    #[inline(never)]
    fn execute_op(&mut self, op: &'l Op, step: &'l Step, core: &mut Core<'_, 'l>) -> Outcome {
        let Self { launch, ref path, ref position, ref stacks, .. } = *self;
        let mut registers = Registers(&mut self.registers[path.first_register()..]);
        let executor = Executor {
            view: View { memory: &core.memory, stacks, calls: &path.calls },
            site: Site { launch, position, path },
            step,
            observer: if self.attention >= Attention::Accesses {
                Some(&mut *core.observer)
            } else {
                None
            },
            tally: &mut core.tally,
            commons: &mut core.commons,
        };
        let mask = registers.passing(op.guard, path.mask);
        let outcome = perform(
            &op.action,
            executor,
            &mut self.copies,
            &mut registers,
            mask,
            mask | !self.alive | op.spare_lanes,
        );
        if let Some(meter) = &mut core.meter
            && core.tally.moved.requests > 0
        {
            let site = Site { launch, position, path };
            meter.moved(&site, path.code(launch.kernel), op, take(&mut core.tally.moved));
        }
        outcome.map_err(|trap| self.fault(*trap, step, &self.path))
    }

    #[inline(never)]
    fn take_exit(
        &mut self,
        exit: &'l Exit,
        next: usize,
        leaving: Mask,
        core: &mut Core<'_, 'l>,
    ) -> Outcome {
        if leaving != self.path.mask {
            let staying = self.path.split_off(self.path.mask & !leaving);
            self.ready.push(staying.at(next));
        }
        match &exit.kind {
            ExitKind::Jump(target) => self.path.block = *target,
            ExitKind::Switch { index, targets } => {
                while let Some((index, same)) = self.split_by(*index) {
                    let Some(&target) = targets.get(index as u32 as usize) else {
                        return Err(self.path_fault(
                            Cause::BadJump("the index is past the last branch target"),
                            &same,
                        ));
                    };
                    self.ready.push(same.at(target));
                }
            }
            ExitKind::Call(call) => {
                while let Some((address, same)) = self.split_by(call.callee) {
                    self.call(call, address, same, core)?;
                }
            }
            ExitKind::Return if !self.path.calls.is_empty() => self.return_from_call(core),
            ExitKind::Return | ExitKind::End => {
                self.alive &= !take(&mut self.path.mask);
                core.tally.note_progress();
                if !self.at_collective.is_empty() {
                    self.complete_collectives(core)?;
                }
            }
            ExitKind::Barrier(_) => self.at_barrier.push(take(&mut self.path)),
            ExitKind::Collective(collective) => self.join_collective(collective, core)?,
            ExitKind::Rendezvous(_) => self.join_rendezvous(core)?,
        }
        Ok(())
    }

    /// Splits off the running lanes in which `register` has the same value as in the first of them.
    /// Returns that value and those lanes.
    fn split_by(&mut self, register: Register) -> Option<(u64, Path<'l>)> {
        let mask = Some(self.path.mask).filter(|&mask| mask != 0)?;
        let values = self.registers[self.path.first_register() + register.index()].spelt_row();
        let value = values.get(first_lane(mask));
        let same = mask & mask_where(|lane| values.get(lane) == value);
        Some((value, if same == mask { take(&mut self.path) } else { self.path.split_off(same) }))
    }
}

#[inline(always)]
fn perform<'l>(
    action: &'l Action,
    mut executor: Executor<'_, 'l>,
    copies: &mut Copies<'l>,
    registers: &mut Registers<'_>,
    mask: Mask,
    written: Mask,
) -> executor::Outcome {
    let fail = |cause: Cause| Err(cause.in_lane(first_lane(mask)));
    match action {
        Action::Compute(_) => unreachable!("arithmetic is always simple"),
        Action::Load(load) => executor.load(load, registers, mask, written)?,
        Action::Store(store) => executor.store(store, registers, mask)?,
        Action::Atomic(atomic) => executor.update(atomic, registers, mask, written)?,
        Action::Fence(ordering) => executor.fence(*ordering, mask),
        Action::StartCopy(copy) => executor.start_copy(copy, copies, registers, mask)?,
        Action::CommitCopies => copies.commit(mask),
        Action::AwaitCopies(newest) => executor.await_copies(*newest, copies, mask)?,
        Action::Signal(signal) => executor.signal(signal, copies, registers, mask)?,
        Action::FenceProxy(proxied) => executor.shake(Handshake::FenceProxy(*proxied), mask),
        Action::StartBulk(copy) => executor.start_bulk(copy, registers, mask)?,
        Action::CommitBulk => executor.shake(Handshake::CommitBulk, mask),
        &Action::AwaitBulk { newest, only_reads } => {
            executor.shake(Handshake::AwaitBulk { newest, only_reads }, mask)
        }
        Action::Multiply(_)
        | Action::StartProduct(_)
        | Action::LoadMatrix(_)
        | Action::StoreMatrix(_)
            if mask != ALL =>
        {
            return fail(Cause::PartialWarp { mask });
        }
        Action::Multiply(product) => multiply(product, registers),
        Action::StartProduct(product) => executor.start_product(product, registers)?,
        Action::LoadMatrix(transfer) => executor.load_matrix(transfer, registers)?,
        Action::StoreMatrix(transfer) => executor.store_matrix(transfer, registers)?,
        Action::Print(call) => executor.print(call, registers, mask)?,
        Action::FailAssertion(call) => executor.fail_assertion(call, registers, mask)?,
        Action::Trap => return fail(Cause::Trap),
        Action::Unsupported(name) => {
            return fail(Cause::Unsupported(
                name.as_ref().map_or("this instruction".to_owned(), |name| format!("`{name}`")),
            ));
        }
    }
    Ok(())
}
