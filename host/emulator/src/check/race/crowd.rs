//! A conservative summary of the accesses that did not fit in a buffer's per-element lists.
//!
//! When very many blocks touch the same elements and then release, each element would have to list
//! them all. Instead the element is marked, and the buffer keeps the last such access of each warp.
//! Any access that could race with a marked element must come after all the kept accesses. This
//! gives false positives for a few correct kernels, but misses no race.

use std::collections::BTreeMap;

use super::kind::Kind;
use super::layer::Layer;
use super::log::{Cell, Record};
use super::moment::Actor;
use super::order::Order;
use crate::lanes::{Mask, lanes};
use crate::machine::Touch;

/// Marks cover 4-byte words, however narrow the shadow memory's elements are.
const WORD_SHIFT: u32 = 2;

/// The accesses that the garbage collector has evicted from one buffer's lists.
#[derive(Default)]
pub(super) struct Crowd<'l> {
    /// For each word, a bit for each kind of access that has been evicted from its lists.
    marks: Layer,
    /// The newest evicted access of each warp, keyed by block and warp.
    members: BTreeMap<(u32, u16), Member<'l>>,
    /// A cache of the lanes known to be ordered after all members, keyed by block and warp.
    cleared: BTreeMap<(u32, u16), Mask>,
}

/// An access by some lanes of a warp. It owns its record, so it outlives garbage collection.
#[derive(Clone, Copy)]
pub(super) struct Member<'l> {
    pub(super) record: Record<'l>,
    pub(super) lanes: Mask,
}

impl<'l> Crowd<'l> {
    pub(super) fn add(&mut self, new: Member<'l>) {
        let moment = new.record.moment;
        let member = self.members.entry((moment.block, moment.warp)).or_insert(new);
        member.lanes |= new.lanes;
        if member.record.moment.time < moment.time {
            member.record = new.record;
        }
        self.cleared.clear();
    }

    /// Marks the element at `index`, which is `1 << shift` bytes wide.
    pub(super) fn mark(&mut self, kind: Kind, index: usize, shift: u32) {
        for word in words(index << shift, 1 << shift) {
            self.marks.get_mut(word).0 |= 1 << kind as usize;
        }
    }

    /// Returns a lane of `actor` that may race with a member, and that member narrowed to one lane.
    #[inline]
    pub(super) fn clash(
        &mut self,
        kind: Kind,
        actor: Actor,
        touch: &Touch<'_>,
        order: &Order,
    ) -> Option<(usize, Member<'l>)> {
        if self.members.is_empty() {
            return None;
        }
        let is_marked = |&lane: &usize| {
            self.is_marked(kind, touch.cells.position(lane), touch.access.size.into())
        };
        let marked: Mask = lanes(actor.lanes).filter(is_marked).map(|lane| 1 << lane).sum();
        self.unordered(Actor { lanes: marked, ..actor }, order)
    }

    /// Whether an access of `kind` to these bytes must come after all members.
    pub(super) fn is_marked(&self, kind: Kind, position: usize, len: usize) -> bool {
        let is_conflicting =
            |Cell(kinds)| lanes(kinds).any(|each| kind.can_race_with(Kind::ALL[each]));
        !self.members.is_empty()
            && words(position, len).any(|word| is_conflicting(self.marks.get(word)))
    }

    /// Like `clash`, when all lanes of `actor` are known to touch marked words.
    pub(super) fn unordered(&mut self, actor: Actor, order: &Order) -> Option<(usize, Member<'l>)> {
        let own = order.moment(actor);
        let cleared = self.cleared.get(&(own.block, own.warp)).copied().unwrap_or(0);
        let actor = Actor { lanes: actor.lanes & !cleared, ..actor };
        if actor.lanes == 0 {
            return None;
        }
        self.cleared.insert((own.block, own.warp), cleared | actor.lanes);
        self.members.values().find_map(|member| {
            let (lane, their) = order.unordered(actor, member.record.moment, member.lanes)?;
            Some((lane, Member { lanes: 1 << their, ..*member }))
        })
    }
}

fn words(position: usize, len: usize) -> std::ops::RangeInclusive<usize> {
    position >> WORD_SHIFT..=(position + len - 1) >> WORD_SHIFT
}
