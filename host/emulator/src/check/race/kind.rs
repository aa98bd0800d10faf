//! The kinds of access, and which of them can race with which.

use crate::machine::{Phase, Touch};
use crate::memory::Name;
use crate::program::{Effect, Scope, Strength};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Read,
    Write,
    /// A read through the read-only cache.
    Cached,
    /// An asynchronous copy that has not been waited for.
    InFlight,
    /// Atomic or volatile, with a scope that includes every thread that can reach the memory.
    StrongRead,
    StrongWrite,
    /// Atomic with block scope, in global memory or in another block's shared memory.
    BlockRead,
    BlockWrite,
    /// An access by a bulk copy or a `wgmma`. Only `EngineUpdate`, a reduction, is strong.
    EngineRead,
    EngineWrite,
    EngineUpdate,
}

impl Kind {
    pub(super) const ALL: [Self; 11] = [
        Self::Read,
        Self::Write,
        Self::Cached,
        Self::InFlight,
        Self::StrongRead,
        Self::StrongWrite,
        Self::BlockRead,
        Self::BlockWrite,
        Self::EngineRead,
        Self::EngineWrite,
        Self::EngineUpdate,
    ];

    /// Returns `None` for an access that cannot race.
    pub(super) fn of(touch: &Touch<'_>) -> Option<Self> {
        let reads = touch.access.effect == Effect::Read;
        let is_beyond_block = matches!(touch.region.name, Name::Global(_) | Name::Peer(..));
        let by_effect = |read, write| if reads { read } else { write };
        Some(match touch.access.strength {
            Strength::Guess => return None,
            Strength::Cached => Self::Cached,
            Strength::Weak if matches!(touch.phase, Phase::Issued(_)) => Self::InFlight,
            Strength::Weak => by_effect(Self::Read, Self::Write),
            Strength::Strong(ordering) if is_beyond_block && ordering.scope == Scope::Block => {
                by_effect(Self::BlockRead, Self::BlockWrite)
            }
            Strength::Strong(_) => by_effect(Self::StrongRead, Self::StrongWrite),
        })
    }

    pub(super) fn of_engine(effect: Effect) -> Self {
        match effect {
            Effect::Read => Self::EngineRead,
            Effect::Write => Self::EngineWrite,
            Effect::Atomic => Self::EngineUpdate,
        }
    }

    pub(super) const fn writes(self) -> bool {
        matches!(
            self,
            Self::Write
                | Self::InFlight
                | Self::StrongWrite
                | Self::BlockWrite
                | Self::EngineWrite
                | Self::EngineUpdate
        )
    }

    pub(super) const fn is_strong(self) -> bool {
        self.is_narrow()
            || matches!(self, Self::StrongRead | Self::StrongWrite | Self::EngineUpdate)
    }

    const fn is_narrow(self) -> bool {
        matches!(self, Self::BlockRead | Self::BlockWrite)
    }

    /// Whether happens-before is enough to rule out a race with an access of the `earlier` kind.
    pub(super) fn goes_by_order_after(self, earlier: Self) -> bool {
        self != Self::Cached && !matches!(earlier, Self::InFlight | Self::Cached)
    }

    pub(super) const fn can_race_with(self, other: Self) -> bool {
        let are_atomic_together =
            self.is_strong() && other.is_strong() && !self.is_narrow() && !other.is_narrow();
        (self.writes() || other.writes()) && !are_atomic_together
    }
}

/// For each kind, a bit mask of the other kinds that it can race with.
pub(super) const CONFLICTING: [u32; Kind::ALL.len()] = {
    let (mut table, mut pair) = ([0; Kind::ALL.len()], 0);
    while pair < table.len() * table.len() {
        let (own, other) = (pair / table.len(), pair % table.len());
        table[own] |=
            ((own != other && Kind::ALL[own].can_race_with(Kind::ALL[other])) as u32) << other;
        pair += 1;
    }
    table
};
