//! Launching kernels.

use super::abi::Pointer;
use super::module::KERNELS;
use super::{Result, Status, stream};
use crate::machine::{Launch, Shape};
use crate::memory::{Bytes, GlobalMemory};
use crate::program::Function;
use crate::{device, settings};

#[expect(clippy::too_many_arguments, reason = "this is cuLaunchKernel")]
pub(super) fn launch(
    kernel: usize,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    dynamic_shared: u32,
    stream: usize,
    arguments: Pointer<*const u8>,
    extra: usize,
) -> Result {
    if extra != 0 {
        return Err(Status::NotSupported);
    }
    let kernel = KERNELS.get(kernel)?;
    kernel.require_context()?;
    let shape = Shape {
        grid: [grid_x, grid_y, grid_z],
        block: [block_x, block_y, block_z],
        dynamic_shared,
    };
    let within = |sizes: [u32; 3], limits: [u32; 3]| {
        sizes.iter().zip(limits).all(|(size, limit)| (1..=limit).contains(size))
    };
    let fits = within(shape.grid, device::MAX_GRID)
        && within(shape.block, device::MAX_BLOCK)
        && shape.threads() <= kernel.function().max_threads
        && dynamic_shared <= kernel.max_dynamic_shared;
    if !fits {
        return Err(Status::InvalidValue);
    }

    let params = gather(kernel.function(), &arguments)?;
    stream::enqueue(stream, move || {
        let (global, settings) = (GlobalMemory::snapshot(), settings::get());
        let launch = Launch {
            printed: 0.into(),
            program: &kernel.program,
            kernel: kernel.index,
            shape,
            params: &params,
            global,
            settings,
        };
        launch.run().map_err(|fault| fault.report())
    })
}

fn gather(kernel: &Function, arguments: &Pointer<*const u8>) -> Result<Bytes> {
    let mut params = Bytes::new(kernel.params.last().map_or(0, |last| last.end));
    for (index, range) in kernel.params.iter().enumerate() {
        let to = &mut params.as_mut_slice()[range.start as usize..range.end as usize];
        // SAFETY: the caller passes a pointer to a value of the right size for each parameter.
        unsafe { to.as_mut_ptr().copy_from(arguments.get()?.add(index).read(), to.len()) };
    }
    Ok(params)
}
