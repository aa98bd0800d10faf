//! Garbage collection: copies the records that cells still need from an old log to a new one.

use std::collections::BTreeSet;

use super::crowd::{Crowd, Member};
use super::kind::Kind;
use super::log::{Cell, Entry, Log};
use super::order::Order;
use super::shadow::Shadow;
use crate::lanes::{LANES, first_lane};

/// Once a `Crowd` is in use, a list keeps at most this many entries from blocks that have ended.
const MOST_ENDED: usize = 2;

pub(super) struct Collector<'a, 'l> {
    old: &'a Log<'l>,
    order: &'a Order,
    pub(super) new: Log<'l>,
    /// Forwarding tables from old record and link numbers to their copies, or 0 if not yet copied.
    records: Vec<u32>,
    lists: Vec<Cell>,
    kept: Vec<Entry>,
}

impl<'a, 'l> Collector<'a, 'l> {
    pub(super) fn new(old: &'a Log<'l>, order: &'a Order) -> Self {
        let (records, lists) = (vec![0; old.records.len() + 1], vec![Cell::EMPTY; old.links.len()]);
        Self { old, order, new: Log::new(), records, lists, kept: Vec::new() }
    }

    /// Copies all that `shadow` refers to, and returns the number of stored cells. If there is a
    /// `crowd`, long lists move most of their entries to it.
    pub(super) fn copy_shadow(
        &mut self,
        shadow: &mut Shadow,
        crowd: Option<&mut Crowd<'l>>,
    ) -> usize {
        let Some(crowd) = crowd else {
            return shadow.replace_cells(&mut |_, _, cell| self.copy(cell));
        };
        let shift = shadow.shift;
        shadow.replace_cells(&mut |kind, index, cell| {
            // Accesses of these kinds conflict even when ordered, so any one entry will do.
            let needs_all = !matches!(kind, Kind::Cached | Kind::InFlight);
            if !cell.is_list() {
                return self.copy(cell);
            }
            self.copy_list(cell, MOST_ENDED, &mut |member| {
                if needs_all {
                    crowd.mark(kind, index, shift);
                    crowd.add(member);
                }
            })
        })
    }

    #[inline]
    fn copy(&mut self, cell: Cell) -> Cell {
        if cell.is_list() {
            let index = (cell.0 & !Cell::LIST) as usize;
            if self.lists[index] == Cell::EMPTY {
                self.lists[index] = self.copy_list(cell, usize::MAX, &mut |_| {});
            }
            return self.lists[index];
        }
        if cell == Cell::EMPTY {
            cell
        } else {
            Cell::single(self.copy_record(cell.record()), cell.0 as usize % LANES)
        }
    }

    #[inline]
    pub(super) fn copy_record(&mut self, number: u32) -> u32 {
        if self.records[number as usize] == 0 {
            self.records[number as usize] = self.new.push_record(*self.old.record(number));
        }
        self.records[number as usize]
    }

    /// Copies a list, keeping only each thread's newest entry. Stops at an entry that no future
    /// access can be ordered after, because the older ones would reveal no further race.
    fn copy_list(
        &mut self,
        list: Cell,
        most_ended: usize,
        leave_out: &mut dyn FnMut(Member<'l>),
    ) -> Cell {
        let (mut block, mut seen, mut ended) = (None, [0; LANES], 0);
        let mut seen_engines = BTreeSet::new();
        for Entry { record, lanes } in self.old.entries(list) {
            let moment = self.old.record(record).moment;
            if self.order.is_lost(moment) {
                self.kept.push(Entry { record, lanes: 1 << first_lane(lanes) });
                break;
            }
            ended += usize::from(self.order.has_ended(moment.block));
            if ended > most_ended && self.order.has_ended(moment.block) {
                leave_out(Member { record: *self.old.record(record), lanes });
                continue;
            }
            if moment.is_of_engine() {
                if seen_engines.insert((moment.block, moment.warp)) {
                    self.kept.push(Entry { record, lanes });
                }
                continue;
            }
            if block.replace(moment.block) != Some(moment.block) {
                seen = [0; LANES];
            }
            let seen = &mut seen[usize::from(moment.warp)];
            if lanes & !*seen != 0 {
                self.kept.push(Entry { record, lanes: lanes & !*seen });
                *seen |= lanes;
            }
        }
        let mut copy = Cell::EMPTY;
        while let Some(entry) = self.kept.pop() {
            let record = self.copy_record(entry.record);
            copy = self.new.prepend(Entry { record, ..entry }, copy);
        }
        copy
    }
}
