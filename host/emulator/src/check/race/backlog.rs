//! Defers one block's accesses, which have not yet been recorded in their region's shadow memory.
//!
//! Most memory is only read for a while, or only updated atomically. Such accesses cannot race with
//! each other, so they wait here until another kind of access comes, which is rare. If none comes,
//! a barrier drops the shared-memory accesses, and the end of the block keeps only one access for
//! each element of a buffer.

use std::ops::Range;

use super::kind::Kind;
use super::log::{Cell, Entry, Log};
use super::order::Order;
use super::shadow::Shadow;
use crate::lanes::{ALL, Words, first_lane, lanes};
use crate::machine::Touch;

const CAPACITY: usize = 8192;

#[derive(Default)]
pub(super) struct Backlog {
    summary: Option<Summary>,
    accesses: Vec<Waiting>,
    /// Set when the backlog had to be flushed, which shows that deferring does not pay here. No
    /// access is deferred again until `clear` or `end_block`.
    is_closed: bool,
}

/// The kind and the block that all deferred accesses share, and the range that covers them.
struct Summary {
    kind: Kind,
    seat: usize,
    extent: Range<usize>,
}

/// One deferred access by a warp.
struct Waiting {
    entry: Entry,
    lowest: usize,
    /// Whether consecutive lanes touch consecutive addresses.
    is_dense: bool,
    offsets: Words,
}

impl Backlog {
    pub(super) fn clear(&mut self) {
        (self.summary, self.is_closed) = (None, false);
        self.accesses.clear();
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        Some(self.summary.as_ref()?.kind)
    }

    /// Defers the access if possible, and returns whether it did.
    #[inline]
    pub(super) fn try_add(
        &mut self,
        kind: Kind,
        seat: usize,
        record: u32,
        touch: &Touch<'_>,
    ) -> bool {
        let (cells, extent) = (touch.cells, touch.cells.extent());
        let is_alike = self.summary.as_ref().is_none_or(|own| (own.kind, own.seat) == (kind, seat));
        if self.is_closed || !is_alike || touch.is_result_used {
            return false;
        }
        let all =
            &mut self.summary.get_or_insert(Summary { kind, seat, extent: extent.clone() }).extent;
        *all = all.start.min(extent.start)..all.end.max(extent.end);
        let (entry, is_dense) =
            (Entry { record, lanes: cells.mask() }, cells.step() == Some(touch.access.size.into()));
        self.accesses.push(Waiting {
            entry,
            lowest: extent.start,
            is_dense,
            offsets: *cells.offsets(),
        });
        true
    }

    /// Whether the backlog must be flushed with `enter` before this access is checked.
    #[inline]
    pub(super) fn matters_to(&self, kind: Kind, touch: &Touch<'_>) -> bool {
        let Some(own) = &self.summary else { return false };
        let extent = touch.cells.extent();
        let overlaps = extent.start < own.extent.end && own.extent.start < extent.end;
        overlaps && (kind.can_race_with(own.kind) || touch.is_result_used)
            || self.accesses.len() == CAPACITY
    }

    pub(super) fn replace_records(&mut self, mut new: impl FnMut(u32) -> u32) {
        for waiting in &mut self.accesses {
            waiting.entry.record = new(waiting.entry.record);
        }
    }

    pub(super) fn end_block(
        &mut self,
        seat: usize,
        shadow: &mut Shadow,
        log: &mut Log<'_>,
        order: &Order,
    ) {
        if self.summary.as_ref().is_none_or(|own| own.seat == seat) {
            self.enter(shadow, log, order);
            self.is_closed = false;
        }
    }

    /// Flushes the deferred accesses into the shadow memory.
    pub(super) fn enter(&mut self, shadow: &mut Shadow, log: &mut Log<'_>, order: &Order) {
        let Some(Summary { kind, .. }) = self.summary.take() else { return };
        let (shift, layer) = (shadow.shift, shadow.layer_mut(kind));
        self.is_closed = true;
        for Waiting { entry, lowest, is_dense, offsets } in self.accesses.drain(..) {
            let record = log.record(entry.record);
            let (elements, replaces) =
                (usize::from(record.access.size) >> shift, order.is_lost(record.moment));
            if replaces && is_dense && entry.lanes == ALL && elements == 1 {
                layer.set_run(lowest >> shift, entry.record);
                continue;
            }
            if replaces && offsets == [0; _] && elements == 1 {
                *layer.get_mut(lowest >> shift) =
                    Cell::single(entry.record, first_lane(entry.lanes));
                continue;
            }
            // Neighbouring lanes with the same address share one entry.
            let mut rest = entry.lanes;
            while let Some(lane) = lanes(rest).next() {
                let together = lanes(rest)
                    .take_while(|&other| offsets[other] == offsets[lane])
                    .map(|other| 1 << other)
                    .sum();
                let first = (lowest + offsets[lane] as usize) >> shift;
                for index in first..first + elements {
                    let cell = layer.get_mut(index);
                    *cell = if replaces {
                        Cell::single(entry.record, lane)
                    } else {
                        log.prepend(Entry { lanes: together, ..entry }, *cell)
                    };
                }
                rest &= !together;
            }
        }
    }
}
