//! Runs the `mbarrier` instructions.

use super::copies::Copies;
use super::events::{BarrierId, Callers, Handshake};
use super::executor::{Executor, Outcome};
use super::mbarrier::{Mbarrier, Parcel};
use super::observer::{Phase, Touch};
use super::registers::Registers;
use super::view::Part;
use crate::fault::{Cause, Place};
use crate::lanes::{Mask, Row, first_lane, lanes, mask_where};
use crate::program::{
    Access, Address, BarrierAddress, Effect, Ordering, PhaseTest, Reach, Scope, Signal, SignalKind,
    Strength,
};

/// The race check sees an `mbarrier` as an 8-byte word that only `mbarrier.init` and
/// `mbarrier.inval` write. Every other instruction is a strong read.
fn access(reach: Reach, writes: bool) -> Access {
    let ordering = Ordering { scope: Scope::Cluster, acquires: false, releases: false };
    let (effect, strength) = if writes {
        (Effect::Write, Strength::Weak)
    } else {
        (Effect::Read, Strength::Strong(ordering))
    };
    Access { effect, size: 8, strength, reach }
}

impl<'a, 'l> Executor<'a, 'l> {
    #[inline(never)]
    pub(super) fn signal(
        &mut self,
        signal: &Signal,
        copies: &mut Copies<'l>,
        registers: &mut Registers<'_>,
        mask: Mask,
    ) -> Outcome {
        if let SignalKind::AfterCopies { .. } = signal.kind {
            self.land_all_copies(copies, mask)?;
        }
        let writes = matches!(signal.kind, SignalKind::Init | SignalKind::Invalidate);
        let mut states = Row::default();
        for (callers, part) in self.find_barriers(signal.barrier, writes, registers, mask)? {
            self.touch_barrier(callers.barrier, &part, writes)?;
            for lane in lanes(callers.lanes) {
                let (count, place) = (registers[signal.count].lane(lane) as u32, || place(&part));
                let state = self.change(callers.barrier, signal.kind, count, place);
                states.set(lane, state.map_err(|cause| cause.in_lane(lane))?);
            }
            let Callers { barrier, lanes } = callers;
            match signal.kind {
                SignalKind::Init => self.shake(Handshake::Init(barrier), lanes),
                SignalKind::Arrive { releases, .. } => {
                    self.shake(Handshake::Arrive { barrier, releases }, lanes)
                }
                SignalKind::AfterCopies { .. } => {
                    self.shake(Handshake::Arrive { barrier, releases: true }, lanes)
                }
                SignalKind::Invalidate | SignalKind::ExpectBytes | SignalKind::CompleteBytes => {}
            }
        }
        if let Some(to) = signal.state {
            registers[to].set_row(&states, mask);
        }
        Ok(())
    }

    /// Applies one lane's operation to the barrier. Returns the earlier state for an arrival, and
    /// otherwise 0.
    fn change(
        &mut self,
        id: BarrierId,
        kind: SignalKind,
        count: u32,
        place: impl Fn() -> Place,
    ) -> Result<u64, Cause> {
        self.commons.changes += 1;
        let (barriers, origin) = (&mut self.commons.mbarriers, self.site.nearest_line(self.step));
        match (kind, barriers.get_mut(&id)) {
            (SignalKind::Init, _) => _ = barriers.insert(id, Mbarrier::new(place(), count)?),
            (_, None) => return Err(uninitialised(place())),
            (SignalKind::Invalidate, _) => _ = barriers.remove(&id),
            (SignalKind::ExpectBytes, Some(barrier)) => barrier.expect(count, origin)?,
            (SignalKind::CompleteBytes, Some(barrier)) => barrier.bring(count, None)?,
            (SignalKind::Arrive { drops, .. }, Some(barrier)) => {
                return barrier.arrive(count, drops);
            }
            (SignalKind::AfterCopies { counts }, Some(barrier)) => {
                return barrier.arrive(counts.into(), false);
            }
        }
        Ok(0)
    }

    /// Returns whether the lanes can continue: every lane's phase has completed, or the wait has
    /// timed out.
    pub(super) fn test_phase(
        &mut self,
        test: &PhaseTest,
        registers: &mut Registers<'_>,
        is_time_up: bool,
    ) -> Outcome<bool> {
        let mask = self.site.lanes();
        let (found, mut ended) = (self.find_barriers(test.barrier, false, registers, mask)?, 0);
        for (callers, part) in &found {
            let barrier = self.settled(callers, part)?;
            ended |= callers.lanes
                & mask_where(|lane| barrier.has_ended(registers[test.phase].lane(lane)));
        }
        if ended != mask && !is_time_up {
            return Ok(false);
        }
        for (Callers { barrier, lanes }, part) in found {
            self.touch_barrier(barrier, &part, false)?;
            if let Some(state) =
                self.commons.mbarriers.get_mut(&barrier).filter(|_| lanes & ended != 0)
            {
                let is_stale = !state.witness(self.site.warp());
                self.shake(
                    Handshake::Pass { barrier, acquires: test.acquires, is_stale },
                    lanes & ended,
                );
            }
        }
        registers[test.result].set_truth(ended, mask);
        Ok(true)
    }

    fn settled(&mut self, callers: &Callers, part: &Part<'_>) -> Outcome<&Mbarrier<'l>> {
        let barrier = self.commons.mbarriers.get_mut(&callers.barrier);
        let parcels = barrier.ok_or_else(|| uninitialised(place(part))).and_then(Mbarrier::settle);
        if let Some(parcels) = parcels.map_err(|cause| cause.in_lane(first_lane(callers.lanes)))? {
            for Parcel { region, position, bytes } in parcels {
                let memory = self.view.memory.shared[region].as_ref();
                memory.expect("the copy has found it").write(position, &bytes);
            }
            self.commons.changes += 1;
            self.shake(Handshake::Complete(callers.barrier), callers.lanes);
        }
        Ok(&self.commons.mbarriers[&callers.barrier])
    }

    /// Queues the data of `lane`'s bulk copy on the barrier that the copy signals, and counts its
    /// bytes. Returns that barrier.
    pub(super) fn deliver(
        &mut self,
        barrier: BarrierAddress,
        address: u64,
        lane: usize,
        parcel: Parcel,
    ) -> Outcome<BarrierId> {
        let BarrierAddress { address: Address { space, .. }, reach } = barrier;
        let part = self.view.resolve_lane(space, address, access(reach, false), lane, None)?;
        let id = self.site.barrier_at(address);
        self.touch_barrier(id, &part, false)?;
        self.commons.changes += 1;
        let state = self.commons.mbarriers.get_mut(&id).ok_or_else(|| uninitialised(place(&part)));
        let brought = state.and_then(|state| state.bring(parcel.bytes.len() as u32, Some(parcel)));
        brought.map(|()| id).map_err(|cause| cause.in_lane(lane))
    }

    fn find_barriers(
        &self,
        barrier: BarrierAddress,
        writes: bool,
        registers: &mut Registers<'_>,
        mut mask: Mask,
    ) -> Outcome<Vec<(Callers, Part<'a>)>> {
        let (BarrierAddress { address, reach }, mut found) = (barrier, Vec::new());
        let base = &mut registers[address.base];
        while mask != 0 {
            let first = address.at(base.lane(first_lane(mask)));
            let same = mask & mask_where(|lane| address.at(base.lane(lane)) == first);
            let part = self.resolve(&address, base, access(reach, writes), same, &|_| None)?;
            let lanes = part.cells.mask();
            found.push((Callers { barrier: self.site.barrier_at(first), lanes }, part));
            mask &= !lanes;
        }
        Ok(found)
    }

    fn touch_barrier(&mut self, id: BarrierId, part: &Part<'_>, writes: bool) -> Outcome {
        self.tell(|| Touch {
            phase: Phase::Signal(id),
            ..part.touch(access(Reach::Cluster, writes))
        })
    }
}

fn place(part: &Part<'_>) -> Place {
    part.region.place(part.cells.extent().start)
}

fn uninitialised(place: Place) -> Cause {
    let problem = "has not been initialised; every thread that uses it must first synchronise with the initialising thread at a barrier";
    Cause::Mbarrier { place, problem: problem.to_owned() }
}
