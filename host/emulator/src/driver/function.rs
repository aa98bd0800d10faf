//! A kernel's attributes and occupancy.
//!
//! Only ptxas knows how many registers a kernel takes, so registers never limit a kernel here.

use zigkernel_profile::Multiprocessor;

use super::abi::Pointer;
use super::config::RawConfig;
use super::module::KERNELS;
use super::status::{Result, Status};
use crate::{device, settings};

const MAX_DYNAMIC_SHARED_SIZE_BYTES: u32 = 8;
const PREFERRED_SHARED_MEMORY_CARVEOUT: u32 = 9;
const NON_PORTABLE_CLUSTER_SIZE_ALLOWED: u32 = 14;

/// `attribute` is a `CU_FUNC_ATTRIBUTE_…`.
pub(super) fn attribute(out: Pointer<u32>, attribute: u32, kernel: usize) -> Result {
    let kernel = KERNELS.get(kernel)?;
    let number = |(major, minor)| major * 10 + minor;
    out.set(match attribute {
        0 => kernel.function().max_threads,
        1 => kernel.static_shared(),
        2 => kernel.program.constant_size(),
        3 => kernel.function().stack_size,
        4 | 7 => 0, // NUM_REGS, CACHE_MODE_CA
        5 => number(kernel.program.capability),
        6 => number(kernel.context.device.capability()),
        MAX_DYNAMIC_SHARED_SIZE_BYTES => kernel.max_dynamic_shared,
        PREFERRED_SHARED_MEMORY_CARVEOUT => u32::MAX,
        10 => kernel.function().needs_cluster.into(),
        11..=13 => {
            kernel.function().required_cluster.map_or(0, |size| size[attribute as usize - 11])
        }
        NON_PORTABLE_CLUSTER_SIZE_ALLOWED => kernel.allows_large_clusters.into(),
        15 => 0, // CLUSTER_SCHEDULING_POLICY_PREFERENCE
        _ => return Err(Status::InvalidValue),
    })
}

pub(super) fn set_attribute(kernel: usize, attribute: u32, value: u32) -> Result {
    KERNELS.update(kernel, |kernel| match attribute {
        MAX_DYNAMIC_SHARED_SIZE_BYTES
            if value > device::max_shared(kernel.context.device) - kernel.static_shared() =>
        {
            Err(Status::InvalidValue)
        }
        MAX_DYNAMIC_SHARED_SIZE_BYTES => {
            kernel.max_dynamic_shared = value;
            Ok(())
        }
        NON_PORTABLE_CLUSTER_SIZE_ALLOWED => {
            kernel.allows_large_clusters = value != 0;
            Ok(())
        }
        PREFERRED_SHARED_MEMORY_CARVEOUT => Ok(()),
        _ => Err(Status::NotSupported),
    })?
}

pub(super) fn check(kernel: usize) -> Result {
    KERNELS.get(kernel).map(drop)
}

pub(super) fn active_blocks(
    out: Pointer<u32>,
    kernel: usize,
    threads: u32,
    dynamic_shared: usize,
) -> Result {
    out.set(KERNELS.get(kernel)?.resident_blocks(threads, dynamic_shared))
}

pub(super) fn active_clusters(
    out: Pointer<u32>,
    kernel: usize,
    config: Pointer<RawConfig>,
) -> Result {
    let kernel = KERNELS.get(kernel)?;
    let shape = kernel.admit(config.read()?.read()?.shape)?;
    shape.cluster.ok_or(Status::InvalidValue)?;
    out.set(kernel.resident_clusters(&shape))
}

pub(super) fn available_shared(out: Pointer<usize>, kernel: usize, blocks: u32) -> Result {
    let kernel = KERNELS.get(kernel)?;
    let share = Multiprocessor::of(kernel.context.device)
        .shared_for(blocks.try_into().or(Err(Status::InvalidValue))?);
    out.set(share.saturating_sub(kernel.static_shared()).min(kernel.max_dynamic_shared) as usize)
}

/// `cuOccupancyMaxPotentialBlockSize`: finds the largest block size that maximises the resident
/// threads.
pub(super) fn best_block(
    grid: Pointer<u32>,
    block: Pointer<u32>,
    kernel: usize,
    shared_for: Pointer<()>,
    dynamic_shared: usize,
    limit: u32,
) -> Result {
    let kernel = KERNELS.get(kernel)?;
    kernel.require_context()?;
    // SAFETY: the driver API gives the function this type.
    let shared_for = shared_for.get().ok().map(|function| unsafe {
        std::mem::transmute::<*mut (), extern "C" fn(u32) -> usize>(function)
    });
    let largest = if limit == 0 { u32::MAX } else { limit }.min(kernel.function().max_threads);
    let candidates =
        (1..=largest.div_ceil(32)).map(|warps| (32 * warps).min(largest)).map(|threads| {
            let blocks = kernel.resident_blocks(
                threads,
                shared_for.map_or(dynamic_shared, |function| function(threads)),
            );
            (blocks * threads, threads, blocks)
        });
    let (_, threads, blocks) =
        candidates.max().filter(|&(resident, ..)| resident > 0).unwrap_or_default();
    grid.set(blocks * settings::get().threads)?;
    block.set(threads)
}
