//! What an instruction does to memory, in the terms of PTX's memory model.

use std::fmt;

use zigkernel_ptx::Space;

use super::register::Register;

#[derive(Clone, Copy)]
pub(crate) struct Address {
    /// `None` for a generic address.
    pub(crate) space: Option<Space>,
    pub(crate) base: Register,
    pub(crate) offset: u64,
    /// Whether the base is a 32-bit value, so that adding the offset wraps at 32 bits.
    pub(crate) is_narrow: bool,
}

impl Address {
    /// Returns the effective address for a lane whose base register holds `base`.
    #[inline(always)]
    pub(crate) fn at(&self, base: u64) -> u64 {
        let sum = base.wrapping_add(self.offset);
        if self.is_narrow { (sum as u32).into() } else { sum }
    }
}

/// The memory access that each lane of an instruction makes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) effect: Effect,
    /// The size in bytes, which is also the required alignment.
    pub(crate) size: u8,
    pub(crate) strength: Strength,
    pub(crate) reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strength {
    Weak,
    /// A load through the read-only cache.
    Cached,
    /// The non-atomic load that seeds a compare-and-swap loop. The loop corrects a stale value.
    Guess,
    /// Atomic or volatile: meant to be seen by other threads without a barrier.
    Strong(Ordering),
}

/// The memory ordering of a strong access or a fence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ordering {
    pub(crate) scope: Scope,
    pub(crate) acquires: bool,
    pub(crate) releases: bool,
}

/// The threads for which an ordering holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Block,
    Cluster,
    Device,
}

/// The state spaces in which a proxy fence orders a thread's accesses before those of the async
/// proxy (bulk copies and `wgmma`).
#[derive(Clone, Copy)]
pub(crate) struct Proxied {
    pub(crate) shared: bool,
    pub(crate) global: bool,
}

/// The memory that an instruction's address is allowed to point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    Anywhere,
    GlobalOrShared,
    /// The shared memory of any block in the cluster.
    Cluster,
    /// The shared memory of the thread's own block.
    Shared,
}

impl Access {
    pub(crate) fn weak(effect: Effect, size: u8) -> Self {
        Self { effect, size, strength: Strength::Weak, reach: Reach::Anywhere }
    }

    #[inline(always)]
    pub(crate) fn ordering(self) -> Option<Ordering> {
        if let Strength::Strong(ordering) = self.strength { Some(ordering) } else { None }
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Atomic => "atomic update",
        })
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-byte {}", self.size, self.effect)
    }
}
