//! Lanes that meet to exchange values: shuffles, votes and warp barriers.
//!
//! As on the hardware, lanes meet if they name the same mask at the same kind of instruction, even
//! at different places in the program. Lanes that have exited are not waited for.

use super::Registers;
use super::block::Shared;
use super::paths::Path;
use super::warp::{Outcome, Warp};
use crate::check::Taint;
use crate::fault::{Cause, Trap};
use crate::isa::{Collective, Meeting, Results};
use crate::lanes::{Mask, Row, blend, first_lane, lanes, mask_where};
use crate::program::{Exit, Program};

/// What each waiting lane has brought.
#[derive(Default)]
pub(super) struct Exchange {
    members: Row,
    operands: [Row; 3],
    /// Of the first operand.
    taint: Taint,
}

impl Warp<'_> {
    pub(super) fn join_collective(
        &mut self,
        collective: &Collective,
        path: Path,
        shared: &mut Shared,
    ) -> Outcome {
        let registers = Registers(&mut self.registers[path.frame.first_register..]);
        let Exchange { members, operands, taint } = &mut self.exchange;
        blend(members, registers.read(&collective.members), path.mask);
        for (brought, source) in operands.iter_mut().zip(&collective.operands) {
            blend(brought, registers.read(source), path.mask);
        }
        if let Some(value) = collective.operands.first() {
            *taint = self
                .undefined
                .of_frame(path.frame.first_register)
                .of(value, path.mask)
                .or(taint.only(!path.mask));
        }
        if let Some(lane) = lanes(path.mask).find(|&lane| members[lane] >> lane & 1 == 0) {
            let trap = Trap { lane, cause: Cause::OutsideMask { mask: members[lane] as Mask } };
            return Err(self.fault(trap, &path.exit(self.launch.program).origin, &path));
        }
        self.at_collective.push(path);
        self.complete_collectives(shared)
    }

    /// Lets every group go on whose members are all there.
    pub(super) fn complete_collectives(&mut self, shared: &mut Shared) -> Outcome {
        let program = self.launch.program;
        while let Some((meeting, group)) = self.complete_group() {
            let results = meeting.hold(group, &self.exchange.operands);
            // Of these, only `bar.warp.sync` promises to order memory.
            if let Some(races) = &mut shared.races
                && meeting == Meeting::Barrier
            {
                races.meet(&Vec::from_iter(self.threads(group)), false);
            }
            let exited = self.exchange.members[first_lane(group)] as Mask & !group;
            for path in self.at_collective.extract(group) {
                if let Some(lane) = self.went_past(exited, &path) {
                    return Err(self.path_fault(Cause::SkippedCollective { lane }, &path));
                }
                self.deliver(&results, group, &path);
                self.ready.push(path.resumed(program));
            }
        }
        Ok(())
    }

    fn deliver(&mut self, results: &Results, group: Mask, path: &Path) {
        let program = self.launch.program;
        let targets = &collective_at(path, program).results;
        let mut registers = self.registers_of(path);
        for (register, values) in targets.iter().zip(&results.values) {
            registers.write(*register, values, path.mask);
        }

        let (Some(sources), Some(&target)) = (&results.sources, targets.first()) else { return };
        let from = |lanes: Mask| path.mask & mask_where(sources, |source| lanes >> source & 1 != 0);
        let absent = lanes(from(!group))
            .map(|lane| Trap { lane, cause: Cause::AbsentLane { lane: sources[lane] as usize } });
        let inherited = self.exchange.taint.moved_to(from(self.exchange.taint.lanes & group));
        let taint = Taint::new(&path.exit(program).origin, absent.collect()).or(inherited);
        self.undefined.of_frame(path.frame.first_register).set(target, taint, path.mask);
    }

    fn complete_group(&self) -> Option<(Meeting, Mask)> {
        let meeting_of = |path| collective_at(path, self.launch.program).meeting;
        let members = &self.exchange.members;
        for path in self.at_collective.iter() {
            let meeting = meeting_of(path);
            let alike = self.at_collective.iter().filter(|other| meeting_of(other) == meeting);
            let present = alike.fold(0, |present, other| present | other.mask);
            let mut unchecked = path.mask;
            while unchecked != 0 {
                let wanted = members[first_lane(unchecked)] as Mask;
                let group = present & mask_where(members, |theirs| theirs as Mask == wanted);
                if group == wanted & self.alive {
                    return Some((meeting, group));
                }
                unchecked &= !group;
            }
        }
        None
    }
}

fn collective_at<'p>(path: &Path, program: &'p Program) -> &'p Collective {
    match &path.exit(program).action {
        Exit::Collective(collective) => collective,
        _ => unreachable!("only `join_collective` adds to `at_collective`"),
    }
}
