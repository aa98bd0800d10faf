//! Checks an access that threads make themselves, as opposed to an engine's access.

use std::sync::Arc;

use super::{Home, Memory, Races, memory_of};
use crate::check::race::conflict::{Found, Visit};
use crate::check::race::crowd::Member;
use crate::check::race::kind::Kind;
use crate::check::race::log::Record;
use crate::check::race::moment::Actor;
use crate::check::race::releases::Places;
use crate::check::race::report::Later;
use crate::check::streams::Use;
use crate::fault::{Cause, Conflict, Trap};
use crate::lanes::{first_lane, lanes};
use crate::machine::{Phase, Site, Touch};
use crate::memory::Name;
use crate::program::{Effect, Step};

impl<'l> Races<'l> {
    pub(in crate::check) fn access(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        touch: &Touch<'_>,
    ) -> Result<(), Box<Trap>> {
        let Some(kind) = Kind::of(touch) else { return Ok(()) };
        let (access, actor) = (
            touch.access,
            Actor { seat: site.seat(), warp: site.warp(), lanes: touch.cells.mask() },
        );
        self.make_room(actor)?;
        let is_global = matches!(touch.region.name, Name::Global(_));
        let Some(home) = self.home(site, touch.region) else { return Ok(()) };
        match home {
            Home::Global(index) => {
                check_streams(&self.global[index].others, kind, touch)?;
                if let Some((lane, earlier)) =
                    self.global[index].crowd.clash(kind, actor, touch, &self.order)
                {
                    return Err(self.race(actor, lane, earlier, Conflict::Crowd, touch));
                }
            }
            Home::Shared { seat, .. } if seat != actor.seat => {
                let moment = match touch.phase {
                    Phase::Signal(barrier) => self.order.moment_at(actor, barrier),
                    _ => self.order.moment(actor),
                };
                self.visit(
                    seat,
                    actor,
                    Record { moment, access, origin: site.nearest_line(step) },
                )?;
            }
            Home::Shared { .. } => {}
        }

        let (region, Memory { shadow, backlog }) =
            memory_of(home, &mut self.global, &mut self.shared);
        let moment = self.order.moment(actor);
        let since =
            if kind.is_strong() { moment.time } else { self.order.last_synchronised(actor.seat) };
        let record =
            self.log.add_record(Record { moment, access, origin: site.nearest_line(step) }, since);
        shadow.fit(access.size);
        if backlog.matters_to(kind, touch) {
            backlog.enter(shadow, &mut self.log, &self.order);
        }
        let mut visit =
            Visit { touch, kind, actor, record, shadow, log: &mut self.log, order: &self.order };
        // Of the two fast paths, shared memory tries the backlog first, as it is cheaper there.
        let may_wait =
            matches!(kind, Kind::Read | Kind::Cached) || kind == Kind::StrongWrite && !is_global;
        let mut waits = may_wait && !is_global && backlog.try_add(kind, actor.seat, record, touch);
        if waits || !visit.run_dense() {
            waits |= may_wait && is_global && backlog.try_add(kind, actor.seat, record, touch);
            visit.run(waits).map_err(|found| self.report(actor, found, touch))?;
        }

        if let Some(ordering) =
            access.ordering().filter(|_| !matches!(touch.phase, Phase::Signal(_)))
        {
            let places = || {
                let movers = if touch.cells.step() == Some(0) {
                    1 << first_lane(actor.lanes)
                } else {
                    actor.lanes
                };
                let mut positions =
                    Vec::from_iter(lanes(movers).map(|lane| touch.cells.position(lane)));
                positions.dedup();
                Places { region, positions }
            };
            // An atomic whose result is ignored acquires nothing.
            let looks = access.effect == Effect::Read || touch.is_result_used;
            self.order.synchronise(actor, access.effect, ordering, is_global, looks, places);
        }
        Ok(())
    }

    #[cold]
    fn report(
        &self,
        actor: Actor,
        Found { lane, earlier, conflict }: Found,
        touch: &Touch<'_>,
    ) -> Box<Trap> {
        let earlier = Member { record: *self.log.record(earlier.record), lanes: earlier.lanes };
        self.race(actor, lane, earlier, conflict, touch)
    }

    #[cold]
    fn race(
        &self,
        actor: Actor,
        lane: usize,
        earlier: Member<'l>,
        conflict: Conflict,
        touch: &Touch<'_>,
    ) -> Box<Trap> {
        let (moment, place) =
            (self.order.moment(actor), touch.region.place(touch.cells.position(lane)));
        self.reporter
            .race(Later { moment, access: touch.access, place }, earlier, conflict)
            .in_lane(lane)
    }
}

#[inline]
fn check_streams(others: &[Arc<Use>], kind: Kind, touch: &Touch<'_>) -> Result<(), Box<Trap>> {
    let (access, cells) = (touch.access, touch.cells);
    for other in others {
        let clash = |range| other.clash(&range, kind.writes(), kind.is_strong());
        let in_lane = |&lane: &usize| {
            clash(cells.position(lane)..cells.position(lane) + usize::from(access.size)).is_some()
        };
        if clash(cells.extent()).is_some()
            && let Some(lane) = lanes(cells.mask()).find(in_lane)
        {
            let place = touch.region.place(cells.position(lane));
            return Err(
                Cause::StreamRace { access, place, earlier: other.describe() }.in_lane(lane)
            );
        }
    }
    Ok(())
}
