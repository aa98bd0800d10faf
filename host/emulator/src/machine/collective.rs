//! Warp-level collectives, in which lanes synchronise and exchange values: shuffles, votes and warp
//! barriers.
//!
//! As on hardware, lanes synchronise if they name the same member mask at the same kind of
//! instruction, even at different places in the program. Exited lanes are not waited for.

use std::mem::take;

use super::core::Core;
use super::meeting::{Results, hold};
use super::observer::{Attention, Gathering};
use super::paths::Path;
use super::registers::Registers;
use super::warp::{Exchange, Outcome, Warp};
use crate::fault::Cause;
use crate::lanes::{Mask, choose, first_lane, has_lane, mask_where};
use crate::program::{Collective, ExitKind, Meeting};
use crate::simd::widest;

impl<'l> Warp<'l> {
    pub(super) fn join_collective(
        &mut self,
        collective: &Collective,
        core: &mut Core<'_, 'l>,
    ) -> Outcome {
        let mask = self.path.mask;
        let mut registers = Registers(&mut self.registers[self.path.first_register()..]);
        let named = registers[collective.members].line().filter(|line| line.step == 0);
        let is_complete = named.is_some_and(|line| line.first as Mask == mask);
        if is_complete && collective.meeting == Meeting::Barrier {
            self.tell_of_meeting(mask, core);
            self.path.block = self.path.code(self.launch.kernel).next;
            return Ok(());
        }

        let Exchange { members, operands } = &mut self.exchange;
        let outsiders = widest(
            #[inline(always)]
            || {
                *members = choose(mask, &registers[collective.members].spelt_row().low, members);
                for (brought, &operand) in operands.iter_mut().zip(&collective.operands) {
                    *brought = choose(mask, &registers[operand].spelt_row().low, brought);
                }
                mask & mask_where(|lane| !has_lane(members[lane], lane))
            },
        );
        if outsiders != 0 {
            let lane = first_lane(outsiders);
            let trap = Cause::OutsideMask { mask: self.exchange.members[lane] }.in_lane(lane);
            return Err(self.fault(*trap, &self.path.exit(self.launch.kernel).step, &self.path));
        }

        let path = take(&mut self.path);
        if is_complete {
            let results = self.hold(collective.meeting, mask);
            self.deliver(&results, mask, &path, core);
            self.path = path.resumed(self.launch.kernel);
            return Ok(());
        }
        self.at_collective.push(path);
        self.complete_collectives(core)
    }

    /// Completes every collective whose live members have all arrived, and resumes their lanes.
    pub(super) fn complete_collectives(&mut self, core: &mut Core<'_, 'l>) -> Outcome {
        while let Some((meeting, group)) = self.complete_group() {
            let results = self.hold(meeting, group);
            // Of the collectives, only `bar.warp.sync` guarantees memory ordering.
            if meeting == Meeting::Barrier {
                self.tell_of_meeting(group, core);
            }
            let exited = self.exchange.members[first_lane(group)] & !group;
            for path in self.at_collective.extract(group) {
                if let Some(lane) = self.went_past(exited, &path) {
                    return Err(self.path_fault(Cause::SkippedCollective { lane }, &path));
                }
                self.deliver(&results, group, &path, core);
                self.ready.push(path.resumed(self.launch.kernel));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn hold(&self, meeting: Meeting, group: Mask) -> Results {
        widest(
            #[inline(always)]
            || hold(meeting, group, &self.exchange.operands),
        )
    }

    fn tell_of_meeting(&self, lanes: Mask, core: &mut Core<'_, 'l>) {
        if self.attention >= Attention::Accesses {
            let gathering =
                Gathering::Lanes { warp: self.position.warp, lanes, is_whole: lanes == self.alive };
            core.observer.threads_meet(self.position.seat, gathering);
        }
    }

    fn deliver(
        &mut self,
        results: &Results,
        group: Mask,
        path: &Path<'l>,
        core: &mut Core<'_, 'l>,
    ) {
        let (collective, written) = (self.collective_at(path), path.mask | !self.alive);
        let Some(&to) = collective.results.first() else { return };
        let mut registers = self.registers_of(path);
        registers[to].set_low(&results.values, written);
        if let Some(&second) = collective.results.get(1) {
            registers[second].set_truth(results.truth, written);
        }

        if results.in_vain != 0 {
            self.attention = Attention::Steps;
        }
        if self.attention == Attention::Steps && matches!(collective.meeting, Meeting::Shuffle(_)) {
            let step = &path.exit(self.launch.kernel).step;
            core.observer.shuffle(&self.site(path), step, to, &results.sources, group);
        }
    }

    fn complete_group(&self) -> Option<(Meeting, Mask)> {
        let members = &self.exchange.members;
        for path in self.at_collective.iter() {
            let meeting = self.collective_at(path).meeting;
            let alike = self
                .at_collective
                .iter()
                .filter(|other| self.collective_at(other).meeting == meeting);
            let present = alike.fold(0, |present, other| present | other.mask);
            let mut unchecked = path.mask;
            while unchecked != 0 {
                let wanted = members[first_lane(unchecked)];
                let group = present & mask_where(|lane| members[lane] == wanted);
                if group == wanted & self.alive {
                    return Some((meeting, group));
                }
                unchecked &= !group;
            }
        }
        None
    }

    fn collective_at(&self, path: &Path<'l>) -> &'l Collective {
        match &path.exit(self.launch.kernel).kind {
            ExitKind::Collective(collective) => collective,
            _ => unreachable!("only `join_collective` adds to `at_collective`"),
        }
    }
}
