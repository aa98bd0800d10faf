//! Clusters and cooperative launches, whose blocks must run at once. A generated launcher calls these.

use std::sync::atomic::Ordering::Relaxed;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;

use crate::Error;
use crate::call::Call;
use crate::contract::Int;
use crate::driver::hopper::{ACTIVE_CLUSTERS, ClusterAttribute, LaunchConfig, SET_ATTRIBUTE};
use crate::kernel::Shape;

/// Larger clusters need the kernel to opt in, with the attribute below.
const PORTABLE_CLUSTER: u32 = 8;
const NON_PORTABLE_CLUSTER_SIZE_ALLOWED: u32 = 14;

impl Call<'_> {
    /// Sets the cluster size from `@cluster`.
    pub fn set_cluster<const N: usize>(
        &mut self,
        text: &'static str,
        sizes: [Int; N],
    ) -> Result<(), Error> {
        self.cluster = self.axes("cluster", text, sizes)?;
        Ok(())
    }

    /// Checks that the grid is made of whole clusters and that a cluster fits the device. Call it once the
    /// shape is known.
    pub fn require_whole_clusters(&self) -> Result<(), Error> {
        let (grid, cluster) = (self.shape.grid, self.cluster);
        let problem = if self.shape.is_empty() {
            return Ok(());
        } else if (0..3).any(|axis| !grid[axis].is_multiple_of(cluster[axis])) {
            format!(
                "its grid of {grid:?} blocks is not a multiple of the cluster size {cluster:?}; round the grid up"
            )
        } else if self.resident_blocks()? == 0 {
            format!(
                "this device has no room for a cluster of {cluster:?} such blocks; make the cluster or the blocks smaller"
            )
        } else {
            return Ok(());
        };
        Err(Error::BadShape { kernel: self.kernel.symbol, problem })
    }

    /// Makes the launch `@cooperative`, and checks that all blocks can be resident. Call it once the shape is known.
    pub fn cooperate(&mut self) -> Result<(), Error> {
        self.is_cooperative = true;
        let blocks = self.shape.grid.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        let maximum = if blocks == 0 { 0 } else { self.resident_blocks()?.into() };
        if blocks <= maximum {
            return Ok(());
        }
        Err(Error::OverLimit {
            kernel: self.kernel.symbol,
            quantity: "the number of blocks in its `@cooperative` grid",
            requested: blocks,
            limit: "the most that this device holds at once (`resident_blocks` in a `@grid`)",
            maximum,
        })
    }

    /// How many blocks the device holds at once, in whole clusters. The block and the shared memory must be known.
    pub fn resident_blocks(&self) -> Result<u32, Error> {
        let Shape { block, shared_bytes, .. } = self.shape;
        self.kernel.check(Shape { grid: [1; 3], block, shared_bytes })?;
        let threads: u32 = block.iter().product();
        let (key, last) = (
            u64::from(shared_bytes) << 11 | u64::from(threads),
            self.kernel.residency.load(Relaxed),
        );
        if last >> 32 == key {
            return Ok(last as u32);
        }
        self.stream.context().bind_to_thread()?;
        let blocks = self.ask_driver(threads)?;
        self.kernel.residency.store(key << 32 | u64::from(blocks), Relaxed);
        Ok(blocks)
    }

    fn ask_driver(&self, threads: u32) -> Result<u32, DriverError> {
        let (Shape { block, shared_bytes, .. }, function) = (self.shape, &self.kernel.function);
        let size: u32 = self.cluster.iter().product();
        if size == 1 || !self.kernel.is_for_hopper {
            let each = function.occupancy_max_active_blocks_per_multiprocessor(
                threads,
                shared_bytes as usize,
                None,
            )?;
            let all = each
                * self
                    .stream
                    .context()
                    .attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?
                    .unsigned_abs();
            // Without clusters, the blocks of one need not run at once.
            return Ok((all / size).max(all.min(1)) * size);
        }
        let (attribute, mut clusters) = (ClusterAttribute::new(self.cluster), 0);
        let config = LaunchConfig {
            grid: self.cluster,
            block,
            shared_bytes,
            stream: 0,
            attributes: &attribute,
            attribute_count: 1,
        };
        // SAFETY: the function is alive, the configuration has its one attribute, and only the count is written.
        unsafe {
            if size > PORTABLE_CLUSTER {
                (*SET_ATTRIBUTE)?(function.cu_function(), NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1)
                    .result()?;
            }
            (*ACTIVE_CLUSTERS)?(&mut clusters, function.cu_function(), &config).result()?;
        }
        Ok(clusters.unsigned_abs() * size)
    }
}
