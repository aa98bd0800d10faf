//! The counters.

use std::iter::Sum;
use std::ops::AddAssign;

/// Calls `$apply` with every counter, so that a new one is written down once.
macro_rules! with_counters {
    ($apply:ident) => {
        $apply! {
            /// PTX instructions. Each counts once for all the lanes of a warp that run it together.
            instructions,
            /// The sum of the lanes that ran each instruction: 32 times `instructions` at most.
            active_lanes,
            /// Arithmetic, logic and comparisons of integers.
            integer_instructions,
            /// Arithmetic and comparisons of floats.
            float_instructions,
            /// Matrix multiplications on tensor cores.
            tensor_instructions,
            /// Loads, stores, atomics and asynchronous copies.
            memory_instructions,
            /// Moves, selections, conversions and parameters. ptxas removes many of these.
            move_instructions,
            /// Branches, calls and returns.
            control_instructions,
            /// Barriers, fences, shuffles and votes.
            sync_instructions,
            /// Conditional branches.
            branches,
            /// Branches at which the lanes of a warp diverged.
            divergent_branches,
            /// Loads from global memory. A request is one instruction of one warp.
            global_load_requests,
            /// The 32-byte sectors that global loads touched, summed over the requests.
            global_load_sectors,
            /// The fewest sectors that could have held the same bytes.
            ideal_global_load_sectors,
            /// Stores to global memory, one for each instruction of a warp.
            global_store_requests,
            /// The 32-byte sectors that global stores touched.
            global_store_sectors,
            /// The fewest sectors that could have held the stored bytes.
            ideal_global_store_sectors,
            /// The 32-byte sectors that global atomics touched.
            global_atomic_sectors,
            /// The fewest sectors that could have held the atomics' bytes.
            ideal_global_atomic_sectors,
            /// The distinct bytes of each request to global memory, including atomics.
            global_bytes,
            /// Loads from shared memory, by a warp.
            shared_load_requests,
            /// The wavefronts (passes through the 32 banks) that shared loads took.
            shared_load_wavefronts,
            /// The wavefronts that were needed only because lanes wanted different words of one bank.
            shared_load_bank_conflicts,
            /// Stores to shared memory, by a warp.
            shared_store_requests,
            /// The wavefronts that shared stores took.
            shared_store_wavefronts,
            /// The extra wavefronts of shared stores due to bank conflicts.
            shared_store_bank_conflicts,
            /// The extra wavefronts of shared atomics due to bank conflicts.
            shared_atomic_bank_conflicts,
            /// Loads from the stack, by a warp. ptxas's spills are not among them.
            local_load_requests,
            /// Stores to the stack.
            local_store_requests,
            /// The bytes loaded from and stored to the stack, over all lanes.
            local_bytes,
            /// Atomics in any memory, by a warp.
            atomic_requests,
            /// The lanes whose atomic had the same address as an earlier lane in the request.
            atomic_collisions,
            /// Arrivals of a warp at a barrier of its block.
            barriers,
            /// Additions and multiplications of floats, over all lanes. A fused one counts as two.
            float_operations,
            /// The float operations that are in `f64`.
            double_operations,
            /// Additions and multiplications on tensor cores, of any type.
            tensor_operations,
        }
    };
}
pub(crate) use with_counters;

macro_rules! define {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The counters of one source line, or their sum over several lines.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Counts {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Counts {
            /// Each counter with its name.
            pub fn named(&self) -> Vec<(&'static str, u64)> {
                vec![$((stringify!($name), self.$name)),*]
            }

            pub(crate) fn find_mut(&mut self, name: &str) -> Option<&mut u64> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }

        impl AddAssign for Counts {
            fn add_assign(&mut self, other: Self) {
                $(self.$name += other.$name;)*
            }
        }
    };
}
with_counters!(define);

impl Counts {
    /// The bank conflicts of loads, stores and atomics in shared memory.
    pub fn bank_conflicts(&self) -> u64 {
        self.shared_load_bank_conflicts
            + self.shared_store_bank_conflicts
            + self.shared_atomic_bank_conflicts
    }

    /// The sectors that global loads, stores and atomics touched.
    pub fn global_sectors(&self) -> u64 {
        self.global_load_sectors + self.global_store_sectors + self.global_atomic_sectors
    }

    /// The fewest sectors that could have held the same bytes.
    pub fn ideal_global_sectors(&self) -> u64 {
        self.ideal_global_load_sectors
            + self.ideal_global_store_sectors
            + self.ideal_global_atomic_sectors
    }

    /// The wavefronts of shared loads and stores.
    pub fn shared_wavefronts(&self) -> u64 {
        self.shared_load_wavefronts + self.shared_store_wavefronts
    }

    /// Arithmetic intensity: operations per byte of global memory, or `None` without such traffic.
    pub fn intensity(&self) -> Option<f64> {
        let operations = self.float_operations + self.tensor_operations;
        (self.global_bytes > 0).then(|| operations as f64 / self.global_bytes as f64)
    }

    /// A rough weight by which to rank lines: 1 for each instruction, sector, wavefront and collision.
    pub fn cost(&self) -> u64 {
        self.instructions
            + self.global_sectors()
            + self.shared_wavefronts()
            + self.shared_atomic_bank_conflicts
            + self.atomic_collisions
            + self.local_bytes / 32
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut total = Self::default();
        for counts in all {
            total += counts;
        }
        total
    }
}
