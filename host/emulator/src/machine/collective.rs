//! Lanes that meet to exchange values: shuffles, votes and warp barriers.
//!
//! As on the hardware, lanes meet if they name the same mask at the same kind of instruction, even
//! at different places in the program. Lanes that have exited are not waited for.

use super::paths::Path;
use super::warp::{Outcome, Warp};
use crate::fault::{Cause, Trap};
use crate::isa::{Collective, Meeting};
use crate::lanes::{Mask, Row, blend, first_lane, lanes, mask_where};
use crate::program::{Exit, Program};

/// What each waiting lane has brought.
#[derive(Default)]
pub(super) struct Exchange {
    members: Row,
    operands: [Row; 3],
}

impl Warp<'_> {
    pub(super) fn join_collective(&mut self, collective: &Collective, path: Path) -> Outcome {
        let registers = super::Registers(&mut self.registers[path.frame.first_register..]);
        let Exchange { members, operands } = &mut self.exchange;
        blend(members, registers.read(&collective.members), path.mask);
        for (brought, source) in operands.iter_mut().zip(&collective.operands) {
            blend(brought, registers.read(source), path.mask);
        }
        if let Some(lane) = lanes(path.mask).find(|&lane| members[lane] >> lane & 1 == 0) {
            let trap = Trap { lane, cause: Cause::OutsideMask { mask: members[lane] as Mask } };
            return Err(self.fault(trap, &path.exit(self.launch.program).origin, &path));
        }
        self.at_collective.push(path);
        self.complete_collectives()
    }

    /// Lets every group go on whose members are all there.
    pub(super) fn complete_collectives(&mut self) -> Outcome {
        let program = self.launch.program;
        while let Some((meeting, group)) = self.complete_group() {
            let paths = self.at_collective.extract(group);
            let results = meeting.hold(group, &self.exchange.operands).map_err(|trap| {
                let path =
                    paths.iter().find(|path| path.mask >> trap.lane & 1 != 0).unwrap_or(&paths[0]);
                self.fault(*trap, &path.exit(program).origin, path)
            })?;
            for path in paths {
                let mut registers = self.registers_of(&path);
                for (register, values) in collective_at(&path, program).results.iter().zip(&results)
                {
                    registers.write(*register, values, path.mask);
                }
                self.ready.push(path.resumed(program));
            }
        }
        Ok(())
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
