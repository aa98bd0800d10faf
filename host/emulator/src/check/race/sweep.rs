//! Checks an engine's access against its region's shadow memory, then records the access there.
//!
//! The access may happen as soon as it is started, so it needs the same ordering as an access by
//! the issuing thread.

use std::ops::Range;

use super::kind::Kind;
use super::log::{Cell, Entry, Log};
use super::moment::Actor;
use super::order::Order;
use super::shadow::Shadow;
use crate::fault::Conflict;
use crate::lanes::first_lane;

/// A race between an engine's access at `position` and the single lane in `earlier`.
pub(super) struct Clash {
    pub(super) position: usize,
    pub(super) earlier: Entry,
    pub(super) conflict: Conflict,
}

/// The race check of one access by an engine.
pub(super) struct Pass<'a, 'l> {
    pub(super) kind: Kind,
    pub(super) is_global: bool,
    /// The single lane that starts the access.
    pub(super) actor: Actor,
    /// The number of this access's record in the log.
    pub(super) record: u32,
    pub(super) shadow: &'a mut Shadow,
    pub(super) log: &'a mut Log<'l>,
    pub(super) order: &'a Order,
}

impl Pass<'_, '_> {
    /// The elements of the shadow must not be wider than the runs.
    pub(super) fn run(&mut self, runs: &[Range<usize>]) -> Result<(), Clash> {
        let shift = self.shadow.shift;
        let elements = || runs.iter().flat_map(|run| run.start >> shift..run.end >> shift);
        let own = Some(self.kind).filter(|kind| kind.can_race_with(*kind));
        for earlier in self.shadow.conflicting(self.kind).chain(own) {
            let (mut passed, mut passed_record) = (Cell::EMPTY, 0);
            for index in elements() {
                let cell = self.shadow.layer(earlier).get(index);
                if cell == Cell::EMPTY || cell == passed || cell.record() == passed_record {
                    continue;
                }
                for entry in self.log.entries(cell) {
                    if let Some((earlier, conflict)) = self.conflict(earlier, entry) {
                        return Err(Clash { position: index << shift, earlier, conflict });
                    }
                }
                passed = cell;
                if !cell.is_list()
                    && self.conflict(earlier, Entry { record: cell.record(), lanes: !0 }).is_none()
                {
                    passed_record = cell.record();
                }
            }
        }

        // The write has been checked against all earlier accesses, so it subsumes them.
        if self.kind == Kind::EngineWrite && !self.is_global {
            for earlier in self.shadow.conflicting(self.kind) {
                let layer = self.shadow.layer_mut(earlier);
                for index in elements() {
                    if layer.get(index) != Cell::EMPTY {
                        *layer.get_mut(index) = Cell::EMPTY;
                    }
                }
            }
        }
        let mut last = None;
        for index in elements() {
            let slot = self.shadow.layer_mut(self.kind).get_mut(index);
            let new = match last {
                Some((old, new)) if old == *slot => new,
                _ => self.log.with_access(*slot, self.record, self.actor, self.order),
            };
            last = Some((std::mem::replace(slot, new), new));
        }
        Ok(())
    }

    /// Returns any conflict between this access and `entry`, with one lane of `entry` to report.
    fn conflict(&self, earlier: Kind, entry: Entry) -> Option<(Entry, Conflict)> {
        let record = self.log.record(entry.record);
        let (moment, first) = (record.moment, first_lane(entry.lanes));
        let (lane, conflict) = match self.order.unordered(self.actor, moment, entry.lanes) {
            _ if earlier == Kind::InFlight => (first, Conflict::InFlight),
            _ if earlier == Kind::Cached => (first, Conflict::Cached),
            Some(_) if moment.is_of_engine() => (first, Conflict::Unfinished(record.access.effect)),
            Some((_, lane)) if self.kind.writes() => (lane, Conflict::EarlyCopy),
            Some((_, lane)) => (lane, Conflict::Unordered),
            None if !earlier.writes() || moment.is_of_engine() => return None,
            None if self.order.is_proxied(self.actor, moment, entry.lanes, self.is_global) => {
                return None;
            }
            None => (first, Conflict::NoProxyFence),
        };
        Some((Entry { lanes: 1 << lane, ..entry }, conflict))
    }
}
