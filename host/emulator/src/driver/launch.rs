//! Launching kernels.

use std::sync::{Arc, Mutex};

use super::abi::Pointer;
use super::config::{Config, RawConfig};
use super::hazards::HISTORY;
use super::module::{KERNELS, Kernel};
use super::status::{Result, Status};
use super::stream::Stream;
use crate::check::{self, Stamp};
use crate::lock::lock;
use crate::machine::{Launch, Limits, Meter, Shape};
use crate::memory::{Bytes, GlobalMemory, Kind};
use crate::notice::notice;
use crate::profile::{CoreMeter, OF_PROCESS, Recorders, Tally, start_exporting};
use crate::program::Function;
use crate::settings;

/// A non-cooperative launch can keep as many blocks resident as a GPU with at least this many
/// multiprocessors, however few cores the host has.
const LEAST_MULTIPROCESSORS: u32 = 16;

/// The size in bytes of a cooperative launch's workspace. In NVIDIA's headers, its second word is
/// the grid barrier.
const WORKSPACE: usize = 8;

/// `cuLaunchKernel`, and `cuLaunchCooperativeKernel`, which has no `extra`.
#[expect(clippy::too_many_arguments, reason = "these are the driver API's")]
pub(super) fn launch<const IS_COOPERATIVE: bool>(
    handle: usize,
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
    if !IS_COOPERATIVE && extra != 0 {
        return Err(Status::NotSupported);
    }
    let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
    let shape = Shape { grid, block, cluster: None, dynamic_shared };
    enqueue(handle, &Config { shape, is_cooperative: IS_COOPERATIVE, stream }, &arguments)
}

/// `cuLaunchKernelEx`
pub(super) fn launch_with(
    config: Pointer<RawConfig>,
    handle: usize,
    arguments: Pointer<*const u8>,
    extra: usize,
) -> Result {
    if extra != 0 {
        return Err(Status::NotSupported);
    }
    enqueue(handle, &config.read()?.read()?, &arguments)
}

fn enqueue(handle: usize, config: &Config, arguments: &Pointer<*const u8>) -> Result {
    let (kernel, stream) = (KERNELS.get(handle)?, Stream::get(config.stream)?);
    kernel.require_context()?;
    if !Arc::ptr_eq(&kernel.context, &stream.context) {
        return Err(Status::InvalidHandle);
    }
    let (shape, is_cooperative) = (kernel.admit(config.shape)?, config.is_cooperative);
    if is_cooperative && shape.clusters() > kernel.resident_clusters(&shape).into() {
        return Err(Status::CooperativeLaunchTooLarge);
    }
    let settings = settings::get();
    let blocks_each = kernel.resident_blocks(shape.threads(), shape.dynamic_shared as usize);
    let params = gather(kernel.function(), arguments)?;
    let limits = Limits {
        steps: settings.steps,
        stack: kernel.context.stack_limit(),
        multiprocessors: settings.threads,
        resident_blocks: blocks_each * settings.threads.max(LEAST_MULTIPROCESSORS),
    };
    stream.enqueue(move |stamp| {
        if KERNELS.get(handle).is_err() {
            let name = &kernel.function().name;
            eprintln!("zigkernel emulator: kernel `{name}`: its module was unloaded before it ran");
            return Err(Status::LaunchFailed);
        }
        if !is_cooperative {
            return run(&kernel, shape, 0, &params, limits, stamp);
        }
        let workspace = GlobalMemory::allocate(WORKSPACE, 0, Kind::Buffer { is_tracked: false });
        let workspace = workspace.ok_or(Status::OutOfMemory)?.address;
        let outcome = run(&kernel, shape, workspace, &params, limits, stamp);
        GlobalMemory::free(workspace);
        outcome
    })
}

fn run(
    kernel: &Kernel,
    shape: Shape,
    workspace: u64,
    params: &Bytes,
    limits: Limits,
    stamp: &Stamp,
) -> Result {
    let launch = Launch {
        program: &kernel.program,
        variables: &kernel.variables.0,
        kernel: kernel.function(),
        shape,
        shared_skews: kernel.program.shared_skews(kernel.function()),
        workspace,
        params,
        global: GlobalMemory::snapshot(),
        limits,
        printed: 0.into(),
    };
    let (checks, tracks_writes) =
        (settings::get().checks_for(&launch.kernel.name), settings::get().checks.init);
    if checks != settings::get().checks {
        let name = &launch.kernel.name;
        notice(format!(
            "kernel `{name}` is not checked, since ZIGKERNEL_CHECK_KERNELS does not name it"
        ));
    }
    let (recorders, folder) = (Recorders::current(), &settings::get().profile_folder);
    let tally = Mutex::<Tally>::default();
    let new_meter = || Box::new(CoreMeter::new(&launch, &tally)) as Box<dyn Meter<'_>>;
    let meters = (!recorders.0.is_empty() || folder.is_some()).then_some(&new_meter as _);
    check::run(&launch, checks, tracks_writes, &HISTORY, stamp, meters).map_err(|fault| {
        let status = Status::of_fault(&fault.cause);
        fault.report();
        status
    })?;

    for recorder in recorders.0.iter().map(Arc::as_ref).chain(folder.as_ref().map(|_| &*OF_PROCESS))
    {
        recorder.add(&kernel.program, kernel.context.device, &launch, &lock(&tally));
    }
    if let Some(folder) = folder {
        start_exporting(folder);
    }
    Ok(())
}

fn gather(kernel: &Function, arguments: &Pointer<*const u8>) -> Result<Bytes> {
    let first = kernel.arguments.first().map_or(0, |first| first.start);
    let mut params = Bytes::new(kernel.arguments.last().map_or(0, |last| last.end - first), first);
    for (index, range) in kernel.arguments.iter().enumerate() {
        let to = &mut params.as_mut_slice()[(range.start - first) as usize..][..range.len()];
        // SAFETY: the caller passes a pointer to a value of the right size for each parameter.
        unsafe { to.as_mut_ptr().copy_from(arguments.get()?.add(index).read(), to.len()) };
    }
    Ok(params)
}
