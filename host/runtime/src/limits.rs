//! Checks a launch against what the device and the kernel allow. A driver would only say "invalid".

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::{CudaContext, CudaFunction, DriverError, LaunchConfig};

use crate::launch::Threads;
use crate::{Dim3, Error, Launch};

/// Fills a multiprocessor of every architecture.
const DEFAULT_BLOCK: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    grid: [u32; 3],
    block: [u32; 3],
    device_threads: u32,
    kernel_threads: u32,
    dynamic_shared: u32,
}

impl Limits {
    pub(crate) fn query(context: &CudaContext, kernel: &CudaFunction) -> Result<Self, DriverError> {
        let get = |attribute| context.attribute(attribute).map(i32::unsigned_abs);
        let static_shared = kernel.shared_size_bytes()?.unsigned_abs();
        Ok(Self {
            grid: [
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
            block: [
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ],
            device_threads: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            kernel_threads: kernel.max_threads_per_block()?.unsigned_abs(),
            dynamic_shared: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?
                .saturating_sub(static_shared),
        })
    }

    /// The shape to launch, or `None` if it has no blocks.
    pub(crate) fn fit(
        &self,
        kernel: &'static str,
        launch: Launch,
    ) -> Result<Option<LaunchConfig>, Error> {
        let check = |quantity, requested: u64, limit, maximum: u64| match requested <= maximum {
            true => Ok(()),
            false => Err(Error::OverLimit { kernel, quantity, requested, limit, maximum }),
        };
        let (grid, block) = match launch.threads {
            Threads::Exactly { grid, block } => (grid.axes(), block.axes()),
            Threads::AtLeast(elements) => {
                let block = DEFAULT_BLOCK.min(self.kernel_threads).max(1);
                let indexable = (1 << 32) / u64::from(block) * u64::from(block);
                check(
                    "the number of elements",
                    elements as u64,
                    "what a 32-bit thread index reaches",
                    indexable,
                )?;
                let blocks = elements.div_ceil(block as usize).try_into().unwrap_or(u32::MAX);
                (Dim3::from(blocks).axes(), Dim3::from(block).axes())
            }
        };
        if grid.contains(&0) {
            return Ok(None);
        }
        if block.contains(&0) {
            return Err(Error::EmptyBlock { kernel });
        }

        const DEVICE: &str = "this device's limit";
        for axis in 0..3 {
            check(
                ["grid.x", "grid.y", "grid.z"][axis],
                grid[axis].into(),
                DEVICE,
                self.grid[axis].into(),
            )?;
            check(
                ["block.x", "block.y", "block.z"][axis],
                block[axis].into(),
                DEVICE,
                self.block[axis].into(),
            )?;
        }
        let threads = block.iter().map(|&size| u64::from(size)).product();
        const THREADS: &str = "the number of threads per block";
        check(THREADS, threads, DEVICE, self.device_threads.into())?;
        check(THREADS, threads, "this kernel's limit on this device", self.kernel_threads.into())?;
        check(
            "the dynamic shared memory in bytes",
            launch.shared_bytes.into(),
            "what this device leaves beside the kernel's own shared memory",
            self.dynamic_shared.into(),
        )?;
        Ok(Some(LaunchConfig {
            grid_dim: grid.into(),
            block_dim: block.into(),
            shared_mem_bytes: launch.shared_bytes,
        }))
    }
}
