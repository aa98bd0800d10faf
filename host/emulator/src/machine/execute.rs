//! Runs the instructions of one block: at full speed, or under the eyes of the slower checks.

use std::cell::RefCell;
use std::sync::Arc;

use super::block::Shared;
use super::paths::Path;
use super::warp::{Outcome, Warp};
use super::{Machine, Registers};
use crate::check::{Races, Undefined, Verdict};
use crate::fault::{Cause, Trap};
use crate::lanes::{Mask, blend};
use crate::memory::View;
use crate::program::{Block, Exit, Origin, Step};

impl Warp<'_> {
    /// Runs a block's steps, and gives the lanes that take its exit.
    #[inline(always)]
    pub(super) fn execute(
        &mut self,
        block: &Block,
        path: &mut Path,
        shared: &mut Shared,
    ) -> Outcome<Mask> {
        let launch = self.launch;
        let is_watched = launch.is_checked() || !self.undefined.is_empty();
        let mut machine = Machine {
            registers: Registers(&mut self.registers[path.frame.first_register..]),
            memory: View {
                program: launch.program,
                global: &launch.global,
                recent: &self.recent,
                params: launch.params,
                shared: &shared.memory,
                stacks: &self.stacks,
                callers: &path.callers,
                frame: &path.frame,
                notes: is_watched.then(RefCell::default),
            },
            copies: &mut self.copies,
            position: &self.position,
            printed: &launch.printed,
            clock: path.steps,
        };
        let result = if is_watched {
            let base = path.frame.first_register;
            watched(
                block,
                &mut machine,
                path.mask,
                (&mut self.undefined, base),
                shared.races.as_mut(),
            )
        } else {
            unwatched(block, &mut machine, path.mask)
        };
        let leaving = match &block.exit {
            Some(exit) => machine.registers.passing(exit.guard, path.mask),
            None => 0,
        };
        let steps = machine.clock + u64::from(block.exit.is_some());
        drop(machine);

        if let Err((trap, origin)) = result {
            return Err(self.fault(trap, &origin, path));
        }
        shared.executed += steps - path.steps;
        path.steps = steps;
        if steps > launch.settings.steps && block.exit.is_some() {
            return Err(self.path_fault(Cause::Endless(launch.settings.steps), path));
        }
        if block.stores && path.callers.is_empty() && launch.program.functions[launch.kernel].waits
        {
            blend(&mut self.last_store, &[path.frame.block as u64; _], path.mask);
        }
        Ok(leaving)
    }
}

#[inline(always)]
fn run(step: &Step, machine: &mut Machine<'_, '_>, mask: Mask) -> Verdict {
    machine.clock += 1;
    if mask == 0 {
        return Ok(());
    }
    (step.action)(machine, mask).map_err(|trap| blame(*trap, &step.origin))
}

#[cold]
fn blame(trap: Trap, origin: &Arc<Origin>) -> (Trap, Arc<Origin>) {
    (trap, Arc::clone(origin))
}

#[inline(always)]
fn unwatched(block: &Block, machine: &mut Machine<'_, '_>, lanes: Mask) -> Verdict {
    for step in &block.steps {
        let mask = machine.registers.passing(step.guard, lanes);
        run(step, machine, mask)?;
    }
    Ok(())
}

#[inline(never)]
fn watched(
    block: &Block,
    machine: &mut Machine<'_, '_>,
    lanes: Mask,
    (undefined, base): (&mut Undefined, usize),
    mut races: Option<&mut Races>,
) -> Verdict {
    let mut taints = undefined.of_frame(base);
    for step in &block.steps {
        let mask = machine.registers.passing(step.guard, lanes);
        step.guard
            .iter()
            .try_for_each(|guard| taints.any_of(&[guard.register], lanes).refuse(&step.origin))?;
        taints.any_of(&step.flow.must_be_defined, mask).refuse(&step.origin)?;
        let passed_on = taints.passed_on(&step.flow, &machine.registers, mask);
        run(step, machine, mask)?;

        let notes = machine.memory.notes.as_ref().map(RefCell::take).unwrap_or_default();
        if let Some(races) = &mut races {
            races
                .observe(&notes, machine.position.warp, &step.origin)
                .map_err(|trap| blame(*trap, &step.origin))?;
        }
        taints.follow(&step.flow, passed_on, &notes, mask, &step.origin)?;
    }

    let Some(exit) = &block.exit else { return Ok(()) };
    let mask = machine.registers.passing(exit.guard, lanes);
    exit.guard
        .iter()
        .try_for_each(|guard| taints.any_of(&[guard.register], lanes).refuse(&exit.origin))?;
    // What a shuffle moves is followed to the lane that gets it.
    if !matches!(&exit.action, Exit::Collective(collective) if collective.meeting.is_shuffle()) {
        taints.any_of(&exit.flow.reads, mask).refuse(&exit.origin)?;
        exit.flow
            .writes
            .iter()
            .for_each(|&register| taints.set(register, Default::default(), mask));
    }
    Ok(())
}
