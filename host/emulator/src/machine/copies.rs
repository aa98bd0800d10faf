//! The copies that `cp.async` has started. Each lands only when its thread waits for it, as late as
//! it may, so that a missing wait shows.

use std::collections::VecDeque;

use crate::lanes::{LANES, Mask, Row, lanes, mask_where};

/// More than any pipeline has in flight. Beyond it the oldest land by themselves.
const CAPACITY: usize = 1024;

pub(crate) struct AsyncCopy {
    pub(crate) mask: Mask,
    /// In shared memory.
    pub(crate) to: Row,
    /// The bytes, a row for each four.
    pub(crate) words: Vec<Row>,
}

#[derive(Default)]
pub(crate) struct AsyncCopies {
    /// Each with the number of its group, by lane.
    pending: VecDeque<(Row, AsyncCopy)>,
    open_group: Row,
}

impl AsyncCopies {
    pub(super) fn clear(&mut self) {
        self.pending.clear();
    }

    /// Gives a copy that must land to make room.
    pub(crate) fn start(&mut self, copy: AsyncCopy) -> Option<AsyncCopy> {
        self.pending.push_back((self.open_group, copy));
        (self.pending.len() > CAPACITY)
            .then(|| self.pending.pop_front())
            .flatten()
            .map(|(_, oldest)| oldest)
    }

    pub(crate) fn commit(&mut self, mask: Mask) {
        lanes(mask).for_each(|lane| self.open_group[lane] += 1);
    }

    /// Takes out all but the `newest` committed groups of the lanes in `mask`.
    pub(crate) fn finish(&mut self, mask: Mask, newest: u64) -> Vec<AsyncCopy> {
        let mut finished = Vec::new();
        for (groups, copy) in &mut self.pending {
            let ages: [u64; LANES] =
                std::array::from_fn(|lane| self.open_group[lane] - groups[lane]);
            let due = copy.mask & mask & mask_where(&ages, |age| age > newest);
            if due != 0 {
                copy.mask &= !due;
                finished.push(AsyncCopy { mask: due, to: copy.to, words: copy.words.clone() });
            }
        }
        self.pending.retain(|(_, copy)| copy.mask != 0);
        finished
    }
}
