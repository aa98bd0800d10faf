//! A gate that lets launches through, except while a code swap has closed it.
//!
//! A read-write lock would do, if a writer could stop waiting: a running kernel may itself wait for
//! a launch that the gate holds up.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[derive(Default)]
pub(super) struct Gate {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    is_closed: bool,
    inside: usize,
}

/// A launch that has passed the gate.
pub(super) struct Inside<'a>(&'a Gate);

/// The gate stays closed while this lives.
pub(super) struct Closed<'a>(&'a Gate);

impl Gate {
    pub(super) fn enter(&self) -> Inside<'_> {
        let state = self.changed.wait_while(self.state(), |state| state.is_closed);
        state.unwrap_or_else(PoisonError::into_inner).inside += 1;
        Inside(self)
    }

    /// Closes the gate. Reopens it and returns `None` unless all launches inside leave within `patience`.
    pub(super) fn close(&self, patience: Duration) -> Option<Closed<'_>> {
        let closed = Closed(self);
        let mut state = self.state();
        state.is_closed = true;
        let waited = self.changed.wait_timeout_while(state, patience, |state| state.inside > 0);
        let is_empty = waited.is_ok_and(|(state, _)| state.inside == 0);
        is_empty.then_some(closed)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Inside<'_> {
    fn drop(&mut self) {
        self.0.state().inside -= 1;
        self.0.changed.notify_all();
    }
}

impl Drop for Closed<'_> {
    fn drop(&mut self) {
        self.0.state().is_closed = false;
        self.0.changed.notify_all();
    }
}

#[test]
fn it_opens_again_for_a_launch_that_another_waits_for() {
    let gate = Gate::default();
    let first = gate.enter();
    assert!(gate.close(Duration::from_millis(1)).is_none());
    drop((gate.enter(), first));
    assert!(gate.close(Duration::ZERO).is_some());
}
