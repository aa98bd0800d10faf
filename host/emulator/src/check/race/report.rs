//! Turns two accesses that race into a fault.

use std::collections::BTreeMap;

use super::crowd::Member;
use super::log::Record;
use super::moment::Moment;
use crate::fault::{Cause, Conflict, EarlierAccess, Place};
use crate::lanes::first_lane;
use crate::machine::Shape;
use crate::program::{Access, Effect, Origin};

pub(super) struct Reporter<'l> {
    shape: Shape,
    /// Each warp's last `mbarrier` wait, if it was stale (it waited for no new phase), keyed by
    /// block and warp.
    stale_waits: BTreeMap<(u32, u16), &'l Origin>,
}

/// The second of two accesses that race.
pub(super) struct Later {
    /// The moment of the warp that made or started the access.
    pub(super) moment: Moment,
    pub(super) access: Access,
    pub(super) place: Place,
}

impl<'l> Reporter<'l> {
    pub(super) fn new(shape: Shape) -> Self {
        Self { shape, stale_waits: BTreeMap::new() }
    }

    pub(super) fn note_wait(
        &mut self,
        Moment { block, warp, .. }: Moment,
        if_stale: Option<&'l Origin>,
    ) {
        match if_stale {
            Some(origin) => self.stale_waits.insert((block, warp), origin),
            None => self.stale_waits.remove(&(block, warp)),
        };
    }

    #[cold]
    pub(super) fn race(&self, later: Later, earlier: Member<'l>, conflict: Conflict) -> Cause {
        let Record { moment, access, origin } = earlier.record;
        let thread = || self.shape.thread_index(moment.warp.into(), first_lane(earlier.lanes));
        // Suspect the reader first. A wrong parity lets a reader in too soon more often than a
        // writer, and a writer's first waits are always stale.
        let suspects = if access.effect == Effect::Read {
            [moment, later.moment]
        } else {
            [later.moment, moment]
        };
        let stale_wait =
            suspects.iter().find_map(|each| self.stale_waits.get(&(each.block, each.warp)));
        let may_be_why =
            matches!(conflict, Conflict::Unfinished(_) | Conflict::EarlyCopy | Conflict::Unordered);
        let earlier = Box::new(EarlierAccess {
            access,
            origin: origin.clone(),
            thread: (!moment.is_of_engine()).then(thread),
            block: self.shape.block_index(moment.block.into()),
            conflict,
            stale_wait: stale_wait.filter(|_| may_be_why).map(|&wait| wait.clone()),
        });
        Cause::Race { access: later.access, place: later.place, earlier }
    }
}
