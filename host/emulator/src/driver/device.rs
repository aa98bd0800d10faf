//! Device queries.

use zigkernel_profile::Multiprocessor;

use zigkernel_ptx::Arch;

use super::abi::{Pointer, write_text};
use super::status::{Result, Status};
use crate::{device, settings};

pub(super) fn driver_version(out: Pointer<u32>) -> Result {
    let (major, minor) = settings::get().driver;
    out.set(1000 * major + 10 * minor)
}

pub(super) fn count(out: Pointer<i32>) -> Result {
    out.set(settings::get().devices.len() as i32)
}

pub(super) fn arch(ordinal: i32) -> Result<Arch> {
    settings::get().devices.get(ordinal as usize).copied().ok_or(Status::InvalidDevice)
}

pub(super) fn check(ordinal: i32) -> Result {
    arch(ordinal).map(drop)
}

pub(super) fn get(out: Pointer<i32>, ordinal: i32) -> Result {
    check(ordinal)?;
    out.set(ordinal)
}

pub(super) fn name(buffer: Pointer<u8>, capacity: i32, ordinal: i32) -> Result {
    check(ordinal)?;
    // SAFETY: the caller says that the buffer has this capacity.
    unsafe { write_text(device::DEVICE_NAME, buffer.get()?, capacity.max(0) as usize) };
    Ok(())
}

pub(super) fn uuid(out: Pointer<[u8; 16]>, ordinal: i32) -> Result {
    check(ordinal)?;
    let mut uuid = *b"zigkernel-emul-0";
    uuid[15] = uuid[15].wrapping_add(ordinal as u8);
    out.set(uuid)
}

pub(super) fn total_memory(out: Pointer<u64>, ordinal: i32) -> Result {
    check(ordinal)?;
    out.set(device::MEMORY)
}

/// `attribute` is a `CU_DEVICE_ATTRIBUTE_…`, named in the comments.
pub(super) fn attribute(out: Pointer<u32>, attribute: u32, ordinal: i32) -> Result {
    let arch = arch(ordinal)?;
    let (major, minor) = arch.capability();
    out.set(match attribute as usize {
        1 => device::MAX_THREADS,
        axis @ 2..=4 => device::MAX_BLOCK[axis - 2],
        axis @ 5..=7 => device::MAX_GRID[axis - 5],
        8 => device::DEFAULT_SHARED,
        9 => device::MAX_CONSTANTS,
        10 => 32,                     // WARP_SIZE
        11 => i32::MAX as u32,        // MAX_PITCH
        12 | 82 => device::REGISTERS, // MAX_REGISTERS_PER_BLOCK, …_PER_MULTIPROCESSOR
        13 | 36 => 1_000_000,         // CLOCK_RATE, MEMORY_CLOCK_RATE
        16 => settings::get().threads,
        37 => 64,      // GLOBAL_MEMORY_BUS_WIDTH
        38 => 1 << 20, // L2_CACHE_SIZE
        39 => Multiprocessor::of(arch).threads,
        // CAN_MAP_HOST_MEMORY, UNIFIED_ADDRESSING, MANAGED_MEMORY, CONCURRENT_MANAGED_ACCESS,
        // COOPERATIVE_LAUNCH, MEMORY_POOLS_SUPPORTED
        19 | 41 | 83 | 89 | 95 | 115 => 1,
        75 => major,
        76 => minor,
        81 => Multiprocessor::of(arch).shared,
        97 => device::max_shared(arch),
        106 => Multiprocessor::of(arch).blocks,
        111 => Multiprocessor::of(arch).reserved_shared,
        120 | 127 => (major >= 9).into(), // CLUSTER_LAUNCH, TENSOR_MAP_ACCESS_SUPPORTED
        // The others are features that this device lacks, and their limits.
        14..=160 => 0,
        _ => return Err(Status::InvalidValue),
    })
}
