//! The operations on an `mbarrier`, a barrier in shared memory that counts arrivals and bytes.

use super::access::{Address, Reach};
use super::register::{Register, Use, Visitor};

/// The address operand of an `mbarrier` instruction.
#[derive(Clone, Copy)]
pub(crate) struct BarrierAddress {
    pub(crate) address: Address,
    pub(crate) reach: Reach,
}

/// An instruction that changes an `mbarrier`.
pub(crate) struct Signal {
    pub(crate) barrier: BarrierAddress,
    pub(crate) kind: SignalKind,
    /// The number of arrivals or bytes, depending on `kind`.
    pub(crate) count: Register,
    /// Receives the barrier's state before an arrival: the phase in the low 32 bits, and the
    /// pending arrival count in the high 32 bits.
    pub(crate) state: Option<Register>,
}

#[derive(Clone, Copy)]
pub(crate) enum SignalKind {
    Init,
    Invalidate,
    ExpectBytes,
    CompleteBytes,
    Arrive {
        releases: bool,
        /// Whether later phases also expect `count` fewer arrivals (`arrive_drop`).
        drops: bool,
    },
    /// `cp.async.mbarrier.arrive`. It counts as an arrival only if `counts` is set (`.noinc`).
    /// Otherwise it only delays the phase until the thread's copies have completed.
    AfterCopies {
        counts: bool,
    },
}

/// `mbarrier.try_wait` and `mbarrier.test_wait`
pub(crate) struct PhaseTest {
    pub(crate) barrier: BarrierAddress,
    /// The phase to wait for. Only its parity (the lowest bit) matters.
    pub(crate) phase: Register,
    pub(crate) result: Register,
    pub(crate) acquires: bool,
}

impl Signal {
    pub(super) fn visit(&mut self, visit: Visitor<'_>) {
        visit(&mut self.barrier.address.base, Use::Read);
        visit(&mut self.count, Use::Read);
        if let Some(state) = &mut self.state {
            visit(state, Use::Write);
        }
    }
}

impl PhaseTest {
    pub(super) fn visit(&mut self, visit: Visitor<'_>) {
        visit(&mut self.barrier.address.base, Use::Read);
        visit(&mut self.phase, Use::Read);
        visit(&mut self.result, Use::Write);
    }
}
