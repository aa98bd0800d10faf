//! In-flight `cp.async` copies. A copy lands (writes its destination) only when its thread waits
//! for it. That is the latest time allowed, so a missing wait is exposed.

use std::collections::VecDeque;

use super::contents::Contents;
use crate::lanes::{Mask, Row, Words, has_lane, mask_where};
use crate::program::{AsyncCopy, Step};

/// More copies than any pipeline has in flight. Beyond this, the oldest land without a wait.
const CAPACITY: usize = 1024;

pub(super) struct Pending<'l> {
    pub(super) copy: &'l AsyncCopy,
    pub(super) step: &'l Step,
    /// The lanes in which the copy has not landed yet.
    pub(super) mask: Mask,
    /// The values of the destination and source base registers when the copy was issued.
    pub(super) to: Contents,
    pub(super) from: Contents,
    /// The lanes that read all their bytes from the source, with no zero fill.
    pub(super) whole: Mask,
    /// The data read from the source: 8 bytes per lane in each row.
    pub(super) data: [Row; 2],
    /// For each lane, the number of the commit group that the copy belongs to.
    pub(super) groups: Words,
}

#[derive(Default)]
pub(super) struct Copies<'l> {
    pub(super) pending: VecDeque<Box<Pending<'l>>>,
    pub(super) open_group: Words,
}

impl Copies<'_> {
    pub(super) fn commit(&mut self, mask: Mask) {
        for (lane, group) in self.open_group.iter_mut().enumerate() {
            *group = group.wrapping_add(has_lane(mask, lane).into());
        }
    }

    pub(super) fn is_overfull(&self) -> bool {
        self.pending.len() > CAPACITY
    }

    /// Returns the lanes in which `copy` is pending in a group older than the `newest` most
    /// recently committed groups.
    pub(super) fn older_than(&self, newest: u64, copy: &Pending<'_>) -> Mask {
        let newest = u32::try_from(newest).unwrap_or(u32::MAX);
        copy.mask
            & mask_where(|lane| self.open_group[lane].wrapping_sub(copy.groups[lane]) > newest)
    }
}
