//! A loaded kernel, and checks of the launch shapes that it and its device allow. The driver's own error
//! would only say "invalid".

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
use cudarc::driver::{CudaContext, CudaFunction, DriverError, sys};
use zigkernel_ptx::{Arch, VariableUse};

use crate::launch::{Block, Grid};
use crate::{Error, Launch};

/// This block size can fill a multiprocessor of every architecture.
const DEFAULT_BLOCK: u32 = 256;

pub(crate) struct Kernel {
    pub(crate) symbol: &'static str,
    pub(crate) function: CudaFunction,
    pub(crate) variable_use: VariableUse,
    /// The architecture of the kernel's image, and whether it has clusters and tensor maps.
    pub(crate) arch: &'static str,
    pub(crate) is_for_hopper: bool,
    /// Caches the last count of resident blocks in the low bits, and the shared bytes and threads that it is
    /// for above them.
    pub(crate) residency: AtomicU64,
    grid: [u32; 3],
    block: [u32; 3],
    /// The most threads in a block, and whose limit that is.
    threads: (u32, &'static str),
    /// The most dynamic shared memory, before and after opting in to more.
    shared: (u32, u32),
    has_opted_in: AtomicBool,
    /// Caches the last answer of the occupancy API: shared bytes in the high bits, block size in the low bits.
    occupancy: AtomicU64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) shared_bytes: u32,
}

impl Shape {
    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        matches!(self.grid, [0, _, _] | [_, 0, _] | [_, _, 0])
    }
}

impl Kernel {
    /// `bound` is the thread limit from `@launch_bounds`.
    pub(crate) fn new(
        context: &CudaContext,
        function: CudaFunction,
        symbol: &'static str,
        bound: u32,
        variable_use: VariableUse,
        arch: &'static str,
    ) -> Result<Self, DriverError> {
        let get = |attribute| context.attribute(attribute).map(i32::unsigned_abs);
        let own_shared = function.shared_size_bytes()?.unsigned_abs();
        let shared = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?;
        let most_shared = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?.max(shared);
        let threads = [
            (get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?, "this device's limit"),
            (bound, "the kernel's `@launch_bounds`"),
            (
                function.max_threads_per_block()?.unsigned_abs(),
                "the most that the kernel's registers allow on this device",
            ),
        ];
        Ok(Self {
            symbol,
            function,
            variable_use,
            arch,
            is_for_hopper: arch.parse::<Arch>().is_ok_and(|arch| arch.capability() >= (9, 0)),
            residency: AtomicU64::new(0),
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
            threads: threads
                .into_iter()
                .fold(threads[0], |least, next| if next.0 < least.0 { next } else { least }),
            shared: (shared.saturating_sub(own_shared), most_shared.saturating_sub(own_shared)),
            has_opted_in: AtomicBool::new(false),
            occupancy: AtomicU64::new(0),
        })
    }

    #[inline(always)]
    pub(crate) fn fit(&self, context: &CudaContext, launch: Launch) -> Result<Shape, Error> {
        let shared_bytes = launch.shared_bytes;
        // Fast path: the two usual forms, when well within the limits, need no division and no error set-up.
        let usual = match (launch.grid, launch.block) {
            (Grid::Blocks(grid), Block::Exactly(block)) => Some((grid.axes(), block.axes())),
            (Grid::Covering { elements: [count, ..], axes: 1 }, Block::Default) => {
                u32::try_from(count)
                    .ok()
                    .map(|count| ([count.div_ceil(DEFAULT_BLOCK), 1, 1], [DEFAULT_BLOCK, 1, 1]))
            }
            _ => None,
        };
        match usual.map(|(grid, block)| Shape { grid, block, shared_bytes }) {
            Some(shape) if self.is_well_within_limits(shape) => Ok(shape),
            _ => self.fit_any(context, launch),
        }
    }

    #[inline(always)]
    pub(crate) fn is_well_within_limits(&self, Shape { grid, block, shared_bytes }: Shape) -> bool {
        let within =
            |[x, y, z]: [u32; 3], most: &[u32; 3]| x <= most[0] && y <= most[1] && z <= most[2];
        within(grid, &self.grid)
            && within(block, &self.block)
            && (1..=self.threads.0).contains(&(block[0] * block[1] * block[2]))
            && shared_bytes <= self.shared.0
    }

    fn fit_any(&self, context: &CudaContext, launch: Launch) -> Result<Shape, Error> {
        let shared_bytes = launch.shared_bytes;
        self.allow_shared(context, shared_bytes)?;
        let block = match launch.block {
            Block::Exactly(block) => block.axes(),
            Block::Default => launch.grid.arrange(DEFAULT_BLOCK.min(self.threads.0)),
            Block::ByOccupancy => launch.grid.arrange(self.fullest_block(context, shared_bytes)?),
        };
        let grid = match launch.grid {
            Grid::Blocks(grid) => grid.axes(),
            Grid::Covering { elements: [x, y, z], .. } => {
                [self.cover(x, block[0])?, self.cover(y, block[1])?, self.cover(z, block[2])?]
            }
        };
        let shape = Shape { grid, block, shared_bytes };
        if !shape.is_empty() {
            self.check(shape)?;
        }
        Ok(shape)
    }

    /// The number of blocks along one axis.
    fn cover(&self, elements: usize, block: u32) -> Result<u32, Error> {
        // An empty block gets its own error later.
        let block = u64::from(block.max(1));
        let blocks = (elements as u64).div_ceil(block);
        if blocks.saturating_mul(block) > 1 << 32 {
            let indexable = (1 << 32) / block * block;
            self.at_most(
                "the number of elements",
                elements as u64,
                "the most that a 32-bit thread index reaches",
                indexable,
            )?;
        }
        Ok(blocks.try_into().unwrap_or(u32::MAX))
    }

    #[cold]
    pub(crate) fn check(&self, Shape { grid, block, .. }: Shape) -> Result<(), Error> {
        const DEVICE: &str = "this device's limit";
        for axis in 0..3 {
            self.at_most(
                ["grid.x", "grid.y", "grid.z"][axis],
                grid[axis].into(),
                DEVICE,
                self.grid[axis].into(),
            )?;
            self.at_most(
                ["block.x", "block.y", "block.z"][axis],
                block[axis].into(),
                DEVICE,
                self.block[axis].into(),
            )?;
        }
        match block.map(u64::from).iter().product() {
            0 => Err(Error::EmptyBlock { kernel: self.symbol }),
            threads => self.at_most(
                "the number of threads per block",
                threads,
                self.threads.1,
                self.threads.0.into(),
            ),
        }
    }

    fn at_most(
        &self,
        quantity: &'static str,
        requested: u64,
        limit: &'static str,
        maximum: u64,
    ) -> Result<(), Error> {
        match requested <= maximum {
            true => Ok(()),
            false => {
                Err(Error::OverLimit { kernel: self.symbol, quantity, requested, limit, maximum })
            }
        }
    }

    #[inline(always)]
    pub(crate) fn allow_shared(&self, context: &CudaContext, bytes: u32) -> Result<(), Error> {
        if bytes > self.shared.0 { self.opt_in(context, bytes) } else { Ok(()) }
    }

    /// Opts in to the device's maximum, so that two threads cannot undo each other's request.
    fn opt_in(&self, context: &CudaContext, shared_bytes: u32) -> Result<(), Error> {
        let limit = "this device's limit minus the kernel's own shared memory";
        self.at_most(
            "the dynamic shared memory in bytes",
            shared_bytes.into(),
            limit,
            self.shared.1.into(),
        )?;
        if !self.has_opted_in.load(Ordering::Acquire) {
            context.bind_to_thread()?;
            self.function.set_attribute(
                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                self.shared.1.cast_signed(),
            )?;
            self.has_opted_in.store(true, Ordering::Release);
        }
        Ok(())
    }

    fn fullest_block(&self, context: &CudaContext, shared_bytes: u32) -> Result<u32, DriverError> {
        let last = self.occupancy.load(Ordering::Relaxed);
        if last != 0 && last >> 32 == shared_bytes.into() {
            return Ok(last as u32);
        }
        context.bind_to_thread()?;
        let (mut grid, mut block) = (0, 0);
        // SAFETY: the function is alive, and the call only writes the two results. cudarc's own
        // wrapper always passes a callback, beside which the driver ignores the size.
        unsafe {
            let (function, limit) = (self.function.cu_function(), self.threads.0.cast_signed());
            sys::cuOccupancyMaxPotentialBlockSize(
                &mut grid,
                &mut block,
                function,
                None,
                shared_bytes as usize,
                limit,
            )
            .result()?;
        }
        let block = block.unsigned_abs();
        self.occupancy.store(u64::from(shared_bytes) << 32 | u64::from(block), Ordering::Relaxed);
        Ok(block)
    }
}
