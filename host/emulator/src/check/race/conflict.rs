//! Checks one access of a warp against its region's shadow memory, then records the access there.

use super::hash::hash;
use super::kind::Kind;
use super::layer::Run;
use super::log::{Cell, Entry, Log};
use super::moment::Actor;
use super::order::Order;
use super::shadow::Shadow;
use super::trie::Time;
use crate::fault::Conflict;
use crate::lanes::{ALL, LANES, Mask, first_lane, lanes};
use crate::machine::{Phase, Touch};

/// A race between `lane` of the current access and the single lane in `earlier`.
pub(super) struct Found {
    pub(super) lane: usize,
    pub(super) earlier: Entry,
    pub(super) conflict: Conflict,
}

/// The race check of one access by a warp.
pub(super) struct Visit<'a, 'l> {
    pub(super) touch: &'a Touch<'a>,
    pub(super) kind: Kind,
    pub(super) actor: Actor,
    /// The number of this access's record in the log.
    pub(super) record: u32,
    pub(super) shadow: &'a mut Shadow,
    pub(super) log: &'a mut Log<'l>,
    pub(super) order: &'a Order,
}

/// An element, and the lanes that touch it.
#[derive(Clone, Copy, Default)]
struct Element {
    index: usize,
    lanes: Mask,
}

impl Visit<'_, '_> {
    /// The general path: checks the access, and records it in the shadow memory unless `can_wait`
    /// says that a backlog holds it.
    pub(super) fn run(&mut self, can_wait: bool) -> Result<(), Found> {
        if can_wait && self.shadow.conflicting(self.kind).next().is_none() {
            return Ok(());
        }
        let mut elements = [Element::default(); LANES];
        let count = self.first_elements(&mut elements);
        let elements = &mut elements[..count];
        for _ in 0..self.touch.access.size >> self.shadow.shift {
            if let Phase::Landed = self.touch.phase {
                self.land(elements);
            } else {
                self.shadow
                    .conflicting(self.kind)
                    .try_for_each(|earlier| self.check_all(earlier, elements))?;
                if !can_wait {
                    self.add_all(elements)?;
                }
            }
            elements.iter_mut().for_each(|element| element.index += 1);
        }
        Ok(())
    }

    /// Fast path for a full warp that touches 32 consecutive elements, whose earlier accesses had
    /// the same shape. Returns `false` if the caller must fall back to `run`.
    pub(super) fn run_dense(&mut self) -> bool {
        let (cells, size, kind) = (self.touch.cells, self.touch.access.size, self.kind);
        let is_dense = cells.mask() == ALL
            && cells.step() == Some(size.into())
            && size >> self.shadow.shift == 1;
        if !is_dense || !matches!(self.touch.phase, Phase::AtOnce) {
            return false;
        }
        let first = cells.extent().start >> self.shadow.shift;
        let is_before =
            |record| self.is_own_warp(record) || self.is_before_all(Entry { record, lanes: ALL });
        let is_harmless = |earlier| match self.shadow.layer(earlier).run(first) {
            Run::Empty => true,
            Run::Warp(record) => kind.goes_by_order_after(earlier) && is_before(record),
            Run::Mixed => false,
        };
        if !self.shadow.conflicting(kind).all(is_harmless) {
            return false;
        }
        match self.shadow.layer(kind).run(first) {
            Run::Warp(record) if self.is_enough(record) => return true,
            Run::Warp(record) if is_before(record) => {}
            Run::Empty => {}
            _ => return false,
        }
        self.shadow.layer_mut(kind).set_run(first, self.record);
        true
    }

    /// Whether `record`, an earlier access of the same kind, will race with everything that this
    /// access could race with. If so, this access need not be recorded.
    #[inline(always)]
    fn is_enough(&self, record: u32) -> bool {
        matches!(self.kind, Kind::Read | Kind::Cached)
            && self.order.is_lost(self.log.record(record).moment)
    }

    #[inline(always)]
    fn is_own_warp(&self, record: u32) -> bool {
        let (own, theirs) = (self.log.record(self.record).moment, self.log.record(record).moment);
        (own.block, own.warp) == (theirs.block, theirs.warp)
    }

    /// Fills in the first element that each lane touches, and returns the count. Neighbouring lanes
    /// on the same element share an entry, unless they could race with each other.
    fn first_elements(&self, elements: &mut [Element; LANES]) -> usize {
        let (shares, mut count) = (!matches!(self.kind, Kind::Write | Kind::InFlight), 0);
        for lane in lanes(self.actor.lanes) {
            let index = self.touch.cells.position(lane) >> self.shadow.shift;
            if shares && count > 0 && elements[count - 1].index == index {
                elements[count - 1].lanes |= 1 << lane;
            } else {
                elements[count] = Element { index, lanes: 1 << lane };
                count += 1;
            }
        }
        count
    }

    fn check_all(&mut self, earlier: Kind, elements: &[Element]) -> Result<(), Found> {
        // Cache the last cell and the last record found to happen before all of the lanes.
        let (mut passed, mut passed_record) = (Cell::EMPTY, 0);
        for &element in elements {
            let cell = self.shadow.layer(earlier).get(element.index);
            if cell == Cell::EMPTY || cell == passed || cell.record() == passed_record {
                continue;
            }
            let goes_by_order = self.kind.goes_by_order_after(earlier);
            if goes_by_order && self.is_own(cell, element) {
                continue;
            }
            if goes_by_order
                && !cell.is_list()
                && self.is_before_all(Entry { record: cell.record(), lanes: Mask::MAX })
            {
                passed_record = cell.record();
            } else if goes_by_order && self.log.entries(cell).all(|entry| self.is_before_all(entry))
            {
                passed = cell;
            } else {
                self.check(earlier, cell, element)?;
            }
            // These reads all happen before this write, so the write subsumes them. Keep the
            // newest, to check a later write of the same value, which cannot race with this write.
            if self.kind == Kind::Write
                && earlier == Kind::Read
                && cell.is_list()
                && let Some((newest, _)) = self.log.split(cell)
            {
                *self.shadow.layer_mut(earlier).get_mut(element.index) =
                    Cell::single(newest.record, first_lane(newest.lanes));
            }
        }
        Ok(())
    }

    fn is_before_all(&self, entry: Entry) -> bool {
        self.order
            .unordered(self.actor, self.log.record(entry.record).moment, entry.lanes)
            .is_none()
    }

    /// Whether `cell` holds just one access, by the same thread that touches the element now.
    #[inline(always)]
    fn is_own(&self, cell: Cell, element: Element) -> bool {
        cell != Cell::EMPTY
            && !cell.is_list()
            && 1 << (cell.0 % LANES as u32) == element.lanes
            && self.is_own_warp(cell.record())
    }

    fn add_all(&mut self, elements: &[Element]) -> Result<(), Found> {
        let (kind, record) = (self.kind, self.record);
        // An atomic whose result is used has observed the earlier atomics, so it replaces them.
        let replaces = self.touch.is_result_used;
        let (checks_own_kind, mut lost) = (kind.can_race_with(kind), 0);
        for &element in elements {
            let slot = self.shadow.layer_mut(kind).get_mut(element.index);
            let cell = *slot;
            if cell == Cell::EMPTY && element.lanes.is_power_of_two() {
                *slot = Cell::single(record, first_lane(element.lanes));
            } else if cell == Cell::EMPTY || cell.record() != lost {
                if checks_own_kind && cell != Cell::EMPTY && !self.is_own(cell, element)
                    || kind == Kind::InFlight
                {
                    self.check(kind, cell, element)?;
                }
                if cell != Cell::EMPTY && !cell.is_list() && self.is_enough(cell.record()) {
                    lost = cell.record();
                    continue;
                }
                self.add(if replaces { Cell::EMPTY } else { cell }, element);
            }
            if let Phase::Issued(source) = self.touch.phase {
                *self.shadow.sources.get_mut(element.index) =
                    fingerprint(source(first_lane(element.lanes)));
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, cell: Cell, Element { index, lanes }: Element) {
        let cell =
            self.log.with_access(cell, self.record, Actor { lanes, ..self.actor }, self.order);
        let rest = self.log.split(cell).map(|(_, rest)| rest);
        let lost = rest.filter(|&rest| {
            rest != Cell::EMPTY && !rest.is_list() && self.is_enough(rest.record())
        });
        *self.shadow.layer_mut(self.kind).get_mut(index) = lost.unwrap_or(cell);
    }

    /// Turns an asynchronous copy into a plain write when the thread waits for it. The copy was
    /// already checked when it was issued.
    fn land(&mut self, elements: &[Element]) {
        for &element in elements {
            let copies = self.shadow.layer(Kind::InFlight).get(element.index);
            let others = if self.is_own(copies, element) {
                Cell::EMPTY
            } else {
                self.without_own(copies, element.lanes)
            };
            *self.shadow.layer_mut(Kind::InFlight).get_mut(element.index) = others;
            self.add(self.shadow.layer(Kind::Write).get(element.index), element);
        }
    }

    #[cold]
    fn without_own(&mut self, cell: Cell, own: Mask) -> Cell {
        let mut rest = Cell::EMPTY;
        for Entry { record, lanes } in Vec::from_iter(self.log.entries(cell)) {
            let lanes = if self.is_own_warp(record) { lanes & !own } else { lanes };
            if lanes != 0 {
                rest = self.log.prepend(Entry { record, lanes }, rest);
            }
        }
        rest
    }

    #[inline(never)]
    fn check(&self, earlier: Kind, cell: Cell, element: Element) -> Result<(), Found> {
        let Some((newest, _)) = self.log.split(cell) else { return Ok(()) };
        let (actor, lane) =
            (Actor { lanes: element.lanes, ..self.actor }, first_lane(element.lanes));
        let found = |lane, record, their: usize, conflict| Found {
            lane,
            earlier: Entry { record, lanes: 1 << their },
            conflict,
        };
        let with_newest =
            |conflict| Err(found(lane, newest.record, first_lane(newest.lanes), conflict));
        let are_strong = earlier.is_strong() && self.kind.is_strong();
        let own_block = self.log.record(self.record).moment.block;
        match (earlier, self.kind, self.touch.phase) {
            // Compilers let several threads copy the same source bytes to one place: not a race.
            (Kind::InFlight, _, Phase::Issued(source))
                if self.shadow.sources.get(element.index) == fingerprint(source(lane)) =>
            {
                return Ok(());
            }
            (Kind::InFlight, ..) => return with_newest(Conflict::InFlight),
            // A thread may update in place what it alone has read.
            (Kind::Cached, ..)
                if self.log.entries(cell).all(|entry| {
                    entry.lanes == element.lanes && self.is_own_warp(entry.record)
                }) =>
            {
                return Ok(());
            }
            (Kind::Cached, ..) | (_, Kind::Cached, _) => return with_newest(Conflict::Cached),
            // The newest entry is from this block, and was itself checked against the older ones.
            _ if are_strong
                && earlier == self.kind
                && self.log.record(newest.record).moment.block == own_block =>
            {
                return Ok(());
            }
            _ => {}
        }

        let mut observed_until = None;
        for entry in self.log.entries(cell) {
            let moment = self.log.record(entry.record).moment;
            let is_atomic_with_it = are_strong && moment.block == own_block;
            let Some((lane, their)) =
                self.order.unordered(actor, moment, entry.lanes).filter(|_| !is_atomic_with_it)
            else {
                continue;
            };
            if earlier == Kind::Write
                && matches!(self.kind, Kind::Write | Kind::InFlight)
                && self.repeats(lane, element.index)
            {
                return Ok(());
            }
            if earlier == Kind::StrongWrite
                && moment.time
                    < *observed_until.get_or_insert_with(|| self.last_observation(actor, element))
            {
                continue;
            }
            let conflict = match self.kind {
                _ if moment.is_of_engine() => {
                    Conflict::Unfinished(self.log.record(entry.record).access.effect)
                }
                _ if are_strong => Conflict::Scope,
                Kind::InFlight => Conflict::EarlyCopy,
                _ if self.order.has_observed(
                    Actor { lanes: 1 << lane, ..actor },
                    moment,
                    1 << their,
                ) =>
                {
                    Conflict::NoAcquire
                }
                _ if moment.block != own_block => Conflict::OtherBlock,
                _ => Conflict::Unordered,
            };
            return Err(found(lane, entry.record, their, conflict));
        }
        Ok(())
    }

    /// Whether `lane` writes the value that the element already holds. Two equal writes are not a
    /// race, because the result is the same whichever wins.
    fn repeats(&self, lane: usize, index: usize) -> bool {
        let (Some(stored_byte), cells) = (self.touch.stored_byte, self.touch.cells) else {
            return false;
        };
        let (shift, position) = (self.shadow.shift, cells.position(lane));
        let earlier = lanes(cells.mask() & !(Mask::MAX << lane))
            .find(|&other| cells.position(other) == position);
        ((index << shift) - position..((index + 1) << shift) - position).all(|offset| {
            let old = earlier.map_or_else(
                || cells.load_lane(lane, offset, 1) as u8,
                |other| stored_byte(other, offset),
            );
            old == stored_byte(lane, offset)
        })
    }

    /// The time of the element's last strong read that happens before `actor`. The strong writes
    /// which that read observed also count as happening before `actor`.
    fn last_observation(&self, actor: Actor, element: Element) -> Time {
        let reads = self.log.entries(self.shadow.layer(Kind::StrongRead).get(element.index));
        let moments = reads.map(|entry| (self.log.record(entry.record).moment, entry.lanes));
        let is_before = |moment, theirs| {
            lanes(theirs).any(|lane| self.order.unordered(actor, moment, 1 << lane).is_none())
                || (moment.block, usize::from(moment.warp))
                    == (self.order.moment(actor).block, actor.warp)
                    && actor.lanes & !theirs == 0
        };
        moments
            .filter(|&(moment, theirs)| is_before(moment, theirs))
            .map(|(moment, _)| moment.time)
            .next()
            .unwrap_or(0)
    }
}

/// Hashes a copy's source address to the 32 bits that fit in a cell.
fn fingerprint(address: u64) -> Cell {
    Cell((hash(address) >> 32) as u32)
}
