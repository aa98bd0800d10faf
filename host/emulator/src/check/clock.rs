//! What a thread knows to have happened before now: a sparse vector clock.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::ThreadId;

/// A block, and one of its threads or `None` for all.
type Who = (u64, Option<u32>);

/// Threads that have met share one, so a clone is cheap.
#[derive(Clone, Default)]
pub(super) struct Clock(Rc<BTreeMap<Who, u64>>);

impl Clock {
    /// Whether what `thread` did at `time` happened before.
    pub(super) fn covers(&self, thread: ThreadId, time: u64) -> bool {
        [None, Some(thread.index)]
            .iter()
            .any(|&index| self.0.get(&(thread.block, index)).is_some_and(|&known| time < known))
    }

    /// Learns of all that `who` did before `time`.
    pub(super) fn learn(&mut self, who: Who, time: u64) {
        let known = Rc::make_mut(&mut self.0);
        if who.1.is_none() {
            known.retain(|&(block, _), &mut then| block != who.0 || then > time);
        }
        let then = known.entry(who).or_default();
        *then = time.max(*then);
    }

    pub(super) fn join(&mut self, other: &Self) {
        if self.0.is_empty() {
            self.clone_from(other);
        }
        if Rc::ptr_eq(&self.0, &other.0) {
            return;
        }
        for (who, &time) in other.0.iter() {
            if self.0.get(who).is_none_or(|&then| then < time) {
                Rc::make_mut(&mut self.0).insert(*who, time);
            }
        }
    }
}
