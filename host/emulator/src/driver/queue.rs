//! The order of the work on one stream.
//!
//! There is no device thread. Work runs on the thread that queues it, once the earlier work has
//! ended. Deferred work instead runs on the first thread that waits for it.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use super::hazards::SEEN_BY_HOST;
use crate::check::{Past, Stamp, StreamId};
use crate::lock::lock;

/// With this many pieces of work deferred, a caller must wait for the oldest, as with a full queue
/// on a GPU.
const CAPACITY: usize = 4096;

#[derive(Default)]
pub(super) struct Queue {
    id: StreamId,
    state: Mutex<State>,
    advanced: Condvar,
}

/// The pieces of work are numbered from 0.
#[derive(Default)]
struct State {
    queued: u64,
    ended: u64,
    /// The largest count of work that any query has asked about.
    polled: u64,
    deferred: VecDeque<(u64, Box<dyn FnOnce() + Send>)>,
    /// The stamped work that happens before the next piece, for the `race` check.
    past: Past,
}

/// A position in a queue: all the work that had been queued at one moment.
#[derive(Clone)]
pub(super) struct Mark {
    queue: Arc<Queue>,
    count: u64,
    past: Past,
}

/// A guard that lets the next piece of work start when it is dropped, even after a panic.
struct Turn<'a>(&'a Queue);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).ended += 1;
        self.0.advanced.notify_all();
    }
}

impl State {
    fn take_number(&mut self) -> u64 {
        self.queued += 1;
        self.queued - 1
    }
}

impl Queue {
    pub(super) fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        let number = lock(&self.state).take_number();
        self.advance_to(number, true);
        let _turn = Turn(self);
        work()
    }

    pub(super) fn defer(&self, work: impl FnOnce() + Send + 'static) {
        let mut state = lock(&self.state);
        let number = state.take_number();
        state.deferred.push_back((number, Box::new(work)));
        drop(state);
        self.advance_to(number.saturating_sub(CAPACITY as u64), true);
    }

    /// Makes all later work wait for `mark`.
    pub(super) fn follow(&self, mark: Mark) {
        lock(&self.state).past.join(&mark.past);
        if !mark.is_reached() && !std::ptr::eq(self, &*mark.queue) {
            self.defer(move || mark.queue.advance_to(mark.count, true));
        }
    }

    pub(super) fn mark(self: &Arc<Self>) -> Mark {
        let state = lock(&self.state);
        Mark { queue: Arc::clone(self), count: state.queued, past: state.past.clone() }
    }

    /// Returns the `race` check's stamp for the next piece of work.
    pub(super) fn stamp(&self) -> Stamp {
        let seen_by_host = lock(&SEEN_BY_HOST).clone();
        Stamp::next(self.id, &mut lock(&self.state).past, seen_by_host)
    }

    /// Runs deferred work until `count` pieces have ended. At work that another thread is running,
    /// it blocks if `waits` is set, and otherwise returns.
    fn advance_to(&self, count: u64, waits: bool) {
        let mut state = lock(&self.state);
        while state.ended < count {
            let next = state.ended;
            state = match state.deferred.pop_front_if(|(number, _)| *number == next) {
                Some((_, work)) => {
                    drop(state);
                    let turn = Turn(self);
                    work();
                    drop(turn);
                    lock(&self.state)
                }
                None if waits => self.advanced.wait(state).unwrap_or_else(PoisonError::into_inner),
                None => return,
            };
        }
    }
}

impl Mark {
    pub(super) fn is_reached(&self) -> bool {
        lock(&self.queue.state).ended >= self.count
    }

    pub(super) fn wait(&self) {
        self.queue.advance_to(self.count, true);
        lock(&SEEN_BY_HOST).join(&self.past);
    }

    /// Returns whether the marked work has ended. With `stalls`, deferred work runs only when it is
    /// polled a second time.
    pub(super) fn poll(&self, stalls: bool) -> bool {
        let mut state = lock(&self.queue.state);
        let asked_before = state.polled;
        state.polled = asked_before.max(self.count);
        drop(state);
        self.queue
            .advance_to(if stalls { self.count.min(asked_before) } else { self.count }, false);
        let has_ended = self.is_reached();
        if has_ended {
            self.wait();
        }
        has_ended
    }
}
