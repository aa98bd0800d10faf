//! Waits for other warps: at an `mbarrier`, at the cluster's barrier, for `wgmma` groups, or for
//! registers (`setmaxnreg`).
//!
//! Waiting paths are parked, and retry whenever their cluster's synchronisation state changes.

use std::mem::take;

use super::commons::Standing;
use super::core::Core;
use super::events::Handshake;
use super::executor::{self, Executor};
use super::observer::{Attention, Site};
use super::paths::Path;
use super::registers::Registers;
use super::view::View;
use super::warp::{Outcome, Warp};
use crate::fault::Cause;
use crate::lanes::{ALL, first_lane};
use crate::program::{ExitKind, Function, Rendezvous, WARPGROUP};

impl<'l> Warp<'l> {
    /// Runs the rendezvous that the running path has reached, and parks the path if it must wait.
    pub(super) fn join_rendezvous(&mut self, core: &mut Core<'_, 'l>) -> Outcome {
        let path = take(&mut self.path);
        if self.try_pass(&path, false, core)? {
            self.path = path.resumed(self.launch.kernel);
        } else {
            self.waiting.push(path);
        }
        Ok(())
    }

    /// Retries every parked path. With `is_time_up`, an unfinished `mbarrier` wait times out.
    pub(super) fn retry(&mut self, is_time_up: bool, core: &mut Core<'_, 'l>) -> Outcome {
        for path in self.waiting.extract(ALL) {
            if self.try_pass(&path, is_time_up, core)? {
                self.ready.push(path.resumed(self.launch.kernel));
            } else {
                self.waiting.push(path);
            }
        }
        Ok(())
    }

    fn try_pass(
        &mut self,
        path: &Path<'l>,
        is_time_up: bool,
        core: &mut Core<'_, 'l>,
    ) -> Outcome<bool> {
        let Self { launch, ref position, ref stacks, attention, .. } = *self;
        let step = &path.exit(launch.kernel).step;
        let mut executor = Executor {
            view: View { memory: &core.memory, stacks, calls: &path.calls },
            site: Site { launch, position, path },
            step,
            observer: if attention >= Attention::Accesses {
                Some(&mut *core.observer)
            } else {
                None
            },
            tally: &mut core.tally,
            commons: &mut core.commons,
        };
        let mut registers = Registers(&mut self.registers[path.first_register()..]);
        let passed = match rendezvous_at(path, launch.kernel) {
            Rendezvous::Phase(test) => executor.test_phase(test, &mut registers, is_time_up),
            other => executor.try_pass(other),
        };
        passed.map_err(|trap| self.fault(*trap, step, path))
    }
}

impl Executor<'_, '_> {
    fn try_pass(&mut self, rendezvous: &Rendezvous) -> executor::Outcome<bool> {
        let (launch, warp, mask) = (self.site.launch, self.site.warp(), self.site.lanes());
        let fail = |cause: Cause| Err(cause.in_lane(first_lane(mask)));
        let standings = self.commons.standings(launch, self.site.rank());
        let own = standings[warp];
        let handshake = match *rendezvous {
            Rendezvous::Phase(_) => unreachable!("it needs the registers"),
            Rendezvous::ArriveInCluster { .. } if (own.arrived | own.admitted) & mask != 0 => {
                return fail(Cause::SecondArrival);
            }
            Rendezvous::ArriveInCluster { releases } => {
                standings[warp].arrived |= mask;
                Handshake::ArriveInCluster { releases }
            }
            Rendezvous::AwaitCluster if mask & !own.admitted != 0 => return Ok(false),
            Rendezvous::AwaitCluster => {
                standings[warp].admitted &= !mask;
                Handshake::PassInCluster
            }
            _ if mask != ALL => return fail(Cause::PartialWarp { mask }),
            Rendezvous::CommitProducts => {
                standings[warp].committed += 1;
                Handshake::CommitProducts
            }
            Rendezvous::AwaitProducts(newest) if late_warp(standings, warp, newest).is_some() => {
                return Ok(false);
            }
            Rendezvous::AwaitProducts(newest) => {
                Handshake::AwaitProducts(own.committed.saturating_sub(newest))
            }
            Rendezvous::Registers { count, grows } => {
                let Some(granted) = launch.kernel.granted_registers else { return Ok(true) };
                if count != own.registers && grows != (count > own.registers) {
                    let change = if grows { "raise" } else { "lower" };
                    return fail(Cause::RegisterCount { held: own.registers, count, change });
                }
                if count > own.registers + spare_registers(standings, granted) {
                    return Ok(false);
                }
                standings[warp].registers = count;
                self.commons.changes += 1;
                return Ok(true);
            }
        };
        self.commons.changes += 1;
        self.shake(handshake, mask);
        Ok(true)
    }
}

/// Returns a warp in the same warpgroup that has not yet committed a group that `warp` waits for.
pub(super) fn late_warp(standings: &[Standing], warp: usize, newest: u32) -> Option<usize> {
    let (needed, first) =
        (standings[warp].committed.saturating_sub(newest), warp / WARPGROUP * WARPGROUP);
    (first..first + WARPGROUP)
        .find(|&other| standings.get(other).map_or(0, |other| other.committed) < needed)
}

/// Returns the number of registers that a block's warps have released and none has claimed.
pub(super) fn spare_registers(standings: &[Standing], granted: u32) -> u32 {
    let held: u32 = standings.iter().map(|standing| standing.registers).sum();
    granted.saturating_mul(standings.len() as u32).saturating_sub(held)
}

pub(super) fn rendezvous_at<'l>(path: &Path<'l>, kernel: &'l Function) -> &'l Rendezvous {
    match &path.exit(kernel).kind {
        ExitKind::Rendezvous(rendezvous) => rendezvous,
        _ => unreachable!("only `join_rendezvous` adds to `waiting`"),
    }
}
