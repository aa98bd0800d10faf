//! The kinds of waste, and what to do about each.

/// A kind of waste.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// Global loads touch more sectors than their bytes fill.
    UncoalescedLoads,
    /// Global stores touch more sectors than their bytes fill.
    UncoalescedStores,
    /// Global atomics touch more sectors than their bytes fill.
    UncoalescedAtomics,
    /// Requests touch at most one sector too many.
    Misalignment,
    /// Lanes want different words of one bank of shared memory.
    BankConflicts,
    /// A variable is on the stack.
    LocalMemory,
    /// ptxas has run out of registers.
    Spills,
    /// A multiprocessor holds very few warps.
    LowOccupancy,
    /// The lanes of a warp update one address.
    AtomicCollisions,
    /// The lanes of a warp take different branches.
    Divergence,
    /// A block does not fill its last warp.
    PartialWarps,
}

impl Problem {
    /// A short title for the problem.
    pub fn title(self) -> &'static str {
        match self {
            Self::UncoalescedLoads => "uncoalesced global loads",
            Self::UncoalescedStores => "uncoalesced global stores",
            Self::UncoalescedAtomics => "uncoalesced global atomics",
            Self::Misalignment => "global accesses that do not fill their sectors",
            Self::BankConflicts => "bank conflicts in shared memory",
            Self::LocalMemory => "traffic to local memory",
            Self::Spills => "spilled registers",
            Self::LowOccupancy => "low occupancy",
            Self::AtomicCollisions => "atomics that meet at one address",
            Self::Divergence => "divergent branches",
            Self::PartialWarps => "warps that are not full",
        }
    }

    /// Advice on what usually fixes the problem.
    pub fn advice(self) -> &'static str {
        match self {
            Self::UncoalescedLoads => {
                "Let neighbouring threads read neighbouring elements. \
                 Give each field of a struct an array of its own, or go through a tile in shared memory. \
                 For a bulk copy, let each row start at a multiple of 32 bytes."
            }
            Self::UncoalescedStores => {
                "Let neighbouring threads write neighbouring elements. \
                 If they read in another order, go through a tile in shared memory."
            }
            Self::UncoalescedAtomics => {
                "Let neighbouring threads update neighbouring elements, or first gather a block's updates in shared memory."
            }
            Self::Misalignment => {
                "Start each warp's elements, and each row, at a multiple of 32 bytes. \
                 In a stencil the cache usually has the extra sector, so this costs little."
            }
            Self::BankConflicts => {
                "Let neighbouring threads use neighbouring words. \
                 If a tile is used by columns too, pad each row, as in [32][33]f32, or swizzle the column with the row."
            }
            Self::LocalMemory => {
                "Index a local array only with comptime values, as in an inline for, or move it to shared memory. \
                 Some library calls, such as @sin of a huge angle, use the stack too."
            }
            Self::Spills => {
                "Keep fewer values alive at once: unroll less, or give each thread a smaller tile. \
                 A smaller @block or @launch_bounds leaves each thread more registers."
            }
            Self::LowOccupancy => {
                "Use less of the resource that limits occupancy, or put more threads into a block."
            }
            Self::AtomicCollisions => {
                "Combine the values within the warp or the block first, and let one thread do the atomic."
            }
            Self::Divergence => {
                "Arrange the work so that the 32 threads of a warp take the same branches."
            }
            Self::PartialWarps => "Make the number of threads in a block a multiple of 32.",
        }
    }
}
