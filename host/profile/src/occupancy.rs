//! How many blocks a multiprocessor holds at once. A test compares this with NVIDIA's `cuda_occupancy.h`.

use std::fmt;
use std::num::NonZeroU32;

use zigkernel_ptx::Arch;

const LANES: u32 = 32;
const MOST_THREADS_IN_A_BLOCK: u32 = 1024;
const REGISTERS: u32 = 64 << 10;

/// A warp gets its registers in multiples of this.
const REGISTER_UNIT: u32 = 256;
const MOST_REGISTERS_OF_A_THREAD: u32 = 256;

/// The resources of one multiprocessor (SM).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Multiprocessor {
    /// The maximum number of resident threads.
    pub threads: u32,
    /// The maximum number of resident blocks.
    pub blocks: u32,
    /// Shared memory, in bytes.
    pub shared: u32,
    /// The shared memory that the system reserves for each block.
    pub reserved_shared: u32,
    /// A block gets its shared memory in multiples of this.
    shared_unit: u32,
    /// Each partition has an equal share of the registers, and a warp lives in one partition.
    partitions: u32,
    /// The number of named barriers, or `None` if they never run out.
    barriers: Option<u32>,
}

/// What one block needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demand {
    /// Threads per block.
    pub threads: u32,
    /// Registers per thread; 0 if unknown.
    pub registers: u32,
    /// Static and dynamic shared memory, in bytes.
    pub shared_bytes: u32,
    /// Named barriers.
    pub barriers: u32,
}

/// How full a multiprocessor gets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Occupancy {
    /// The number of resident blocks.
    pub blocks: u32,
    /// The number of warps in those blocks.
    pub warps: u32,
    /// The multiprocessor's maximum number of warps, for any kernel.
    pub most_warps: u32,
    /// The resources that each prevent one more block from being resident.
    pub limits: Vec<Limit>,
}

/// What a multiprocessor can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Warp slots.
    Warps,
    /// Registers.
    Registers,
    /// Shared memory.
    SharedMemory,
    /// Block slots.
    Blocks,
    /// Named barriers.
    Barriers,
}

impl Multiprocessor {
    /// The multiprocessor of `device`, from the table of compute capabilities in CUDA's programming guide.
    pub fn of(device: Arch) -> Self {
        let capability = device.capability();
        let (threads, blocks, kibibytes) = match capability {
            (5, 0 | 3) | (6, 0 | 2) => (2048, 32, 64),
            (7, 5) => (1024, 16, 64),
            (..=7, _) => (2048, 32, 96),
            (8, 0) => (2048, 32, 164),
            (8, 7) => (1536, 16, 164),
            (8, 9) => (1536, 24, 100),
            (8, _) => (1536, 16, 100),
            (10, 1) | (11, _) => (1536, 24, 228),
            (9 | 10, _) => (2048, 32, 228),
            _ => (1536, 24, 100),
        };
        let is_early = capability.0 < 8;
        Self {
            threads,
            blocks,
            shared: kibibytes << 10,
            reserved_shared: if is_early { 0 } else { 1024 },
            shared_unit: if is_early { 256 } else { 128 },
            partitions: if capability == (6, 0) { 2 } else { 4 },
            barriers: (capability.0 >= 9).then_some(if blocks == 32 { 64 } else { blocks }),
        }
    }

    /// Computes the occupancy, assuming that the kernel has opted in to all the shared memory that it asks for.
    pub fn occupancy(self, demand: Demand) -> Occupancy {
        let (warps, most_warps) = (demand.threads.div_ceil(LANES).max(1), self.threads / LANES);
        let by_warps =
            if demand.threads > MOST_THREADS_IN_A_BLOCK { 0 } else { most_warps / warps };
        let shared = (u64::from(demand.shared_bytes) + u64::from(self.reserved_shared))
            .next_multiple_of(self.shared_unit.into());
        let room = [
            (Limit::Warps, Some(by_warps)),
            (Limit::Registers, self.blocks_by_registers(demand.registers, warps)),
            (
                Limit::SharedMemory,
                u64::from(self.shared).checked_div(shared).map(|blocks| blocks as u32),
            ),
            (Limit::Blocks, Some(self.blocks)),
            (Limit::Barriers, self.barriers.and_then(|all| all.checked_div(demand.barriers))),
        ];
        let blocks = room.iter().filter_map(|&(_, blocks)| blocks).min().unwrap_or(0);
        let limits =
            room.into_iter().filter(|&(_, room)| room == Some(blocks)).map(|(limit, _)| limit);
        Occupancy { blocks, warps: blocks * warps, most_warps, limits: limits.collect() }
    }

    /// The most shared memory, static and dynamic, that each block can have with `blocks` blocks resident.
    pub fn shared_for(self, blocks: NonZeroU32) -> u32 {
        (self.shared / blocks / self.shared_unit * self.shared_unit)
            .saturating_sub(self.reserved_shared)
    }

    fn blocks_by_registers(self, registers: u32, warps: u32) -> Option<u32> {
        if registers > MOST_REGISTERS_OF_A_THREAD {
            return Some(0);
        }
        let of_a_warp = (registers * LANES).next_multiple_of(REGISTER_UNIT);
        let warps_in =
            |partitions: u32| Some((REGISTERS / partitions).checked_div(of_a_warp)? * partitions);
        // A block must also fit the GPUs of the same generation that have four partitions.
        Some(if warps_in(4)? < warps { 0 } else { warps_in(self.partitions)? / warps })
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Warps => "the number of warps",
            Self::Registers => "registers",
            Self::SharedMemory => "shared memory",
            Self::Blocks => "the number of blocks",
            Self::Barriers => "barriers",
        })
    }
}

/// As in "50% (32 of 64 warps), limited by registers".
impl fmt::Display for Occupancy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { warps, most_warps, .. } = *self;
        write!(
            f,
            "{:.0}% ({warps} of {most_warps} warps)",
            100.0 * f64::from(warps) / f64::from(most_warps)
        )?;
        if warps < most_warps {
            write!(
                f,
                ", limited by {}",
                Vec::from_iter(self.limits.iter().map(Limit::to_string)).join(" and ")
            )?;
        }
        Ok(())
    }
}
