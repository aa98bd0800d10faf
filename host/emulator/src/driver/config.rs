//! A launch's configuration, and its validation against the kernel's limits.

use std::mem::MaybeUninit;

use zigkernel_profile::{Demand, Multiprocessor};

use super::abi::Pointer;
use super::module::Kernel;
use super::status::{Result, Status};
use crate::address::{LARGEST_CLUSTER, REGIONS_IN_CLUSTER};
use crate::machine::Shape;
use crate::program::Function;
use crate::{device, settings};

/// `CUlaunchConfig`
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct RawConfig {
    grid: [u32; 3],
    block: [u32; 3],
    dynamic_shared: u32,
    stream: usize,
    attributes: Pointer<Attribute>,
    attribute_count: u32,
}

/// `CUlaunchAttribute`. Only the part of the value that `id` uses is initialised.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Attribute {
    id: u32,
    rest: MaybeUninit<[u32; 17]>,
}

const COOPERATIVE: u32 = 2;
const CLUSTER_DIMENSION: u32 = 4;

pub(super) struct Config {
    pub(super) shape: Shape,
    pub(super) is_cooperative: bool,
    pub(super) stream: usize,
}

impl RawConfig {
    /// Reads the cooperative and cluster attributes. The others concern priorities and caches, and
    /// are ignored.
    pub(super) fn read(self) -> Result<Config> {
        let Self { grid, block, dynamic_shared, stream, .. } = self;
        let mut config = Config {
            shape: Shape { grid, block, cluster: None, dynamic_shared },
            is_cooperative: false,
            stream,
        };
        for index in 0..self.attribute_count as usize {
            let attribute = self.attributes.read_at(index)?;
            // SAFETY: the value starts after one word of padding, and is read only as far as its
            // kind has it.
            let word = |index: usize| unsafe {
                attribute.rest.as_ptr().cast::<u32>().add(1 + index).read()
            };
            match attribute.id {
                COOPERATIVE => config.is_cooperative = word(0) != 0,
                CLUSTER_DIMENSION => config.shape.cluster = Some(std::array::from_fn(word)),
                _ => {}
            }
        }
        Ok(config)
    }
}

impl Kernel {
    /// Validates `shape`, and returns it with the kernel's required cluster size as the default.
    pub(super) fn admit(&self, shape: Shape) -> Result<Shape> {
        let within = |sizes: [u32; 3], limits: [u32; 3]| {
            sizes.iter().zip(limits).all(|(size, limit)| (1..=limit).contains(size))
        };
        let fits = within(shape.grid, device::MAX_GRID)
            && within(shape.block, device::MAX_BLOCK)
            && shape.dynamic_shared <= self.max_dynamic_shared;
        if !fits {
            return Err(Status::InvalidValue);
        }
        let Function { name, max_threads, required_block, required_cluster, .. } = self.function();
        if shape.threads() > *max_threads
            || required_block.is_some_and(|block| block != shape.block)
        {
            let allowed = required_block
                .map_or(format!("at most {max_threads}"), |block| format!("{block:?}"));
            eprintln!(
                "zigkernel emulator: kernel `{name}` needs blocks of {allowed} threads, not {:?}",
                shape.block
            );
            return Err(Status::InvalidValue);
        }
        let shape = Shape { cluster: shape.cluster.or(*required_cluster), ..shape };
        if let Some(problem) = self.cluster_problem(&shape) {
            eprintln!("zigkernel emulator: kernel `{name}` {problem}");
            return Err(Status::InvalidClusterSize);
        }
        Ok(shape)
    }

    fn cluster_problem(&self, shape: &Shape) -> Option<String> {
        let Function { required_cluster, needs_cluster, largest_cluster, .. } = *self.function();
        let Some(cluster) = shape.cluster else {
            return needs_cluster.then(|| "must be launched with a cluster size".to_owned());
        };
        let on_device = match self.context.device.capability() {
            (..9, _) => 1,
            _ if self.allows_large_clusters => LARGEST_CLUSTER as u32,
            _ => device::PORTABLE_CLUSTER,
        };
        let (most, blocks) = (
            on_device.min(largest_cluster.unwrap_or(u32::MAX)),
            cluster.into_iter().fold(1, u32::saturating_mul),
        );
        Some(match required_cluster {
            Some(required) if required != cluster => {
                format!("needs clusters of {required:?} blocks, not {cluster:?}")
            }
            _ if !(1..=most).contains(&blocks) => {
                format!("can have 1 to {most} blocks in a cluster, not {cluster:?}")
            }
            _ if (0..3).any(|axis| !shape.grid[axis].is_multiple_of(cluster[axis])) => {
                format!(
                    "has clusters of {cluster:?} blocks, which do not divide the grid of {:?}",
                    shape.grid
                )
            }
            _ if blocks > 1 && self.program.shared.len() > REGIONS_IN_CLUSTER => {
                format!(
                    "has clusters, so its module can have at most {REGIONS_IN_CLUSTER} shared variables on the emulator"
                )
            }
            _ => return None,
        })
    }

    /// Returns how many blocks fit on one multiprocessor.
    pub(super) fn resident_blocks(&self, threads: u32, dynamic_shared: usize) -> u32 {
        if !(1..=self.function().max_threads).contains(&threads)
            || dynamic_shared > self.max_dynamic_shared as usize
        {
            return 0;
        }
        let shared_bytes = self.static_shared() + dynamic_shared as u32;
        Multiprocessor::of(self.context.device)
            .occupancy(Demand { threads, shared_bytes, ..Demand::default() })
            .blocks
    }

    /// Returns how many clusters the device holds at once. A cluster that would fit on a real GPU
    /// always fits, however few cores the host has.
    pub(super) fn resident_clusters(&self, shape: &Shape) -> u32 {
        let blocks = self.resident_blocks(shape.threads(), shape.dynamic_shared as usize)
            * settings::get().threads;
        (blocks / shape.blocks_in_cluster() as u32).max(blocks.min(1))
    }
}
