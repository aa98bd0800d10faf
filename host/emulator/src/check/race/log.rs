//! The log of past accesses, to which shadow cells refer.
//!
//! One record serves all lanes of an instruction, and all iterations of a loop that has no
//! synchronisation. A cell is four bytes: either one lane of a record, or a linked list of entries.
//! Lists are immutable, so cells can share them.

use super::hash::hash;
use super::moment::{Actor, Moment};
use super::order::Order;
use crate::lanes::{LANES, Mask, first_lane};
use crate::program::{Access, Origin};

#[derive(Clone, Copy)]
pub(super) struct Record<'l> {
    pub(super) moment: Moment,
    pub(super) access: Access,
    pub(super) origin: &'l Origin,
}

/// Some lanes of a record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) record: u32,
    pub(super) lanes: Mask,
}

/// The accesses of one kind to one element, with the newest first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Cell(pub(super) u32);

impl Cell {
    pub(super) const EMPTY: Self = Self(0);
    pub(super) const LIST: u32 = 1 << 31;

    /// A cell with one lane of one record. Records are numbered from 1, so that 0 means empty.
    #[inline(always)]
    pub(super) fn single(record: u32, lane: usize) -> Self {
        Self(record * LANES as u32 + lane as u32)
    }

    #[inline(always)]
    pub(super) fn is_list(self) -> bool {
        self.0 & Self::LIST != 0
    }

    /// Returns the record of a single-entry cell, or 0 if the cell is empty. For a list, returns a
    /// number that no record has.
    #[inline(always)]
    pub(super) fn record(self) -> u32 {
        self.0 / LANES as u32
    }
}

/// The limit on record numbers that a cell can encode.
const MOST_RECORDS: usize = Cell::LIST as usize / LANES;

/// The number of slots in each of the log's two caches.
const CACHED: usize = 1 << 10;

#[derive(Default)]
pub(super) struct Log<'l> {
    pub(super) records: Vec<Record<'l>>,
    pub(super) links: Vec<(Entry, Cell)>,
    /// Direct-mapped caches of recent records and list links, so that equal ones are reused.
    recent_records: Vec<u32>,
    recent_links: Vec<u32>,
}

impl<'l> Log<'l> {
    pub(super) fn new() -> Self {
        Self { recent_records: vec![0; CACHED], recent_links: vec![0; CACHED], ..Self::default() }
    }

    pub(super) fn is_full(&self) -> bool {
        self.records.len() + 1 >= MOST_RECORDS
    }

    /// The total number of records and links.
    pub(super) fn size(&self) -> usize {
        self.records.len() + self.links.len()
    }

    #[inline(always)]
    pub(super) fn record(&self, number: u32) -> &Record<'l> {
        &self.records[number as usize - 1]
    }

    /// Adds a record and returns its number. An equal record made at or after `since` is reused.
    pub(super) fn add_record(&mut self, new: Record<'l>, since: u64) -> u32 {
        let slot = slot(u64::from(new.origin.ptx_line) << 5 | u64::from(new.moment.warp));
        let key = |record: &Record<'_>| {
            let Record { moment, access, origin } = *record;
            (&raw const *origin, moment.block, moment.warp, access.effect, access.size)
        };
        let recent = self.recent_records[slot];
        if recent == 0
            || self.record(recent).moment.time < since
            || key(self.record(recent)) != key(&new)
        {
            self.recent_records[slot] = self.push_record(new);
        }
        self.recent_records[slot]
    }

    pub(super) fn push_record(&mut self, record: Record<'l>) -> u32 {
        self.records.push(record);
        self.records.len() as u32
    }

    /// Returns the newest entry of `cell` and the rest of its list, or `None` if it is empty.
    #[inline(always)]
    pub(super) fn split(&self, cell: Cell) -> Option<(Entry, Cell)> {
        if cell.is_list() {
            return Some(self.links[(cell.0 & !Cell::LIST) as usize]);
        }
        (cell != Cell::EMPTY).then(|| {
            (Entry { record: cell.record(), lanes: 1 << (cell.0 % LANES as u32) }, Cell::EMPTY)
        })
    }

    #[inline(always)]
    pub(super) fn entries(&self, mut cell: Cell) -> impl Iterator<Item = Entry> {
        std::iter::from_fn(move || {
            let (entry, rest) = self.split(cell)?;
            cell = rest;
            Some(entry)
        })
    }

    #[inline]
    pub(super) fn prepend(&mut self, entry: Entry, rest: Cell) -> Cell {
        if rest == Cell::EMPTY && entry.lanes.is_power_of_two() {
            return Cell::single(entry.record, first_lane(entry.lanes));
        }
        let key = (u64::from(rest.0) << 32 | u64::from(entry.lanes))
            .wrapping_add(u64::from(entry.record) << 44);
        let recent = &mut self.recent_links[slot(key)];
        if self.links.get(*recent as usize) != Some(&(entry, rest)) {
            *recent = self.links.len() as u32;
            self.links.push((entry, rest));
        }
        Cell(*recent | Cell::LIST)
    }

    /// Returns `cell` with an access by `actor` added. Drops the newest entries that happen before
    /// this access, because whatever would race with them would also race with this access.
    #[inline]
    pub(super) fn with_access(
        &mut self,
        mut cell: Cell,
        record: u32,
        actor: Actor,
        order: &Order,
    ) -> Cell {
        let (mut lanes, own) = (actor.lanes, self.record(record).moment);
        let first = Actor { lanes: 1 << first_lane(lanes), ..actor };
        while let Some((entry, rest)) = self.split(cell) {
            let moment = self.record(entry.record).moment;
            let is_own =
                (moment.block, moment.warp) == (own.block, own.warp) && entry.lanes & !lanes == 0;
            if entry.record == record {
                lanes |= entry.lanes;
            } else if order.is_lost(moment) {
                cell = Cell::single(entry.record, first_lane(entry.lanes));
                break;
            } else if !is_own && order.unordered(first, moment, entry.lanes).is_some() {
                break;
            }
            cell = rest;
        }
        self.prepend(Entry { record, lanes }, cell)
    }
}

#[inline(always)]
fn slot(key: u64) -> usize {
    (hash(key) >> (64 - CACHED.ilog2())) as usize
}
