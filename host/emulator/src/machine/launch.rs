//! The inputs of a launch.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use crate::lanes::LANES;
use crate::memory::{Allocation, Bytes, GlobalMemory};
use crate::program::{Function, Program};

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    /// The cluster's dimensions, in blocks. They divide the grid's dimensions.
    pub(crate) cluster: Option<[u32; 3]>,
    pub(crate) dynamic_shared: u32,
}

impl Shape {
    /// Returns the number of threads in one block.
    pub(crate) fn threads(&self) -> u32 {
        self.block.iter().product()
    }

    pub(crate) fn warps(&self) -> usize {
        (self.threads() as usize).div_ceil(LANES)
    }

    pub(crate) fn blocks(&self) -> u64 {
        self.grid.iter().map(|&size| u64::from(size)).product()
    }

    pub(crate) fn cluster_size(&self) -> [u32; 3] {
        self.cluster.unwrap_or([1; 3])
    }

    #[inline]
    pub(crate) fn blocks_in_cluster(&self) -> usize {
        self.cluster.map_or(1, |size| size.iter().product::<u32>() as usize)
    }

    pub(crate) fn clusters(&self) -> u64 {
        self.blocks() / self.blocks_in_cluster() as u64
    }

    /// Returns the linear index in the grid of the block that has `rank` in `cluster`.
    pub(crate) fn block_in_cluster(&self, cluster: u64, rank: usize) -> u64 {
        let Some(size) = self.cluster else { return cluster };
        let outer = index_in(std::array::from_fn(|axis| self.grid[axis] / size[axis]), cluster);
        let inner = index_in(size, rank as u64);
        (0..3).rev().fold(0, |linear, axis| {
            linear * u64::from(self.grid[axis]) + u64::from(outer[axis] * size[axis] + inner[axis])
        })
    }

    pub(crate) fn block_index(&self, linear: u64) -> [u32; 3] {
        index_in(self.grid, linear)
    }

    pub(crate) fn thread_index(&self, warp: usize, lane: usize) -> [u32; 3] {
        index_in(self.block, (warp * LANES + lane) as u64)
    }
}

fn index_in(size: [u32; 3], linear: u64) -> [u32; 3] {
    let [x, y, _] = size.map(u64::from);
    [linear % x, linear / x % y, linear / (x * y)].map(|index| index as u32)
}

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    /// The number of instructions after which a thread is assumed to be in an infinite loop.
    pub(crate) steps: u64,
    /// The bytes of stack that a thread has in a recursive kernel.
    pub(crate) stack: u32,
    pub(crate) multiprocessors: u32,
    /// The maximum number of blocks that have started but not ended.
    pub(crate) resident_blocks: u32,
}

/// A launch whose shape is within the device's limits.
pub(crate) struct Launch<'a> {
    pub(crate) program: &'a Program,
    /// The memory of each of the program's variables.
    pub(crate) variables: &'a [Arc<Allocation>],
    pub(crate) kernel: &'a Function,
    pub(crate) shape: Shape,
    /// Each shared variable's offset in its region.
    pub(crate) shared_skews: Vec<u32>,
    /// The address of a cooperative launch's grid-barrier workspace, or 0 in other launches.
    pub(crate) workspace: u64,
    pub(crate) params: &'a Bytes,
    pub(crate) global: GlobalMemory,
    pub(crate) limits: Limits,
    /// The number of bytes that the launch has printed so far.
    pub(crate) printed: AtomicUsize,
}
