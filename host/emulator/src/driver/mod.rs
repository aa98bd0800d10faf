//! The part of the CUDA driver API that cudarc's safe interface calls. Everything else is
//! unsupported.

mod abi;
mod capture;
mod config;
mod context;
mod copy;
mod device;
mod event;
mod function;
mod graph;
mod graph_memory;
mod handles;
mod hazards;
mod launch;
mod memory;
mod module;
mod queue;
mod status;
mod stream;
mod tensor_map;
mod variables;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use abi::{Entry, Pointer, Words, entry};
use status::Status;

fn implementation(symbol: &str) -> Option<Entry> {
    Some(match symbol {
        "cuInit" => entry(|| Ok(())),
        "cuGetErrorName" => entry(|code, out: Pointer<_>| out.set(status::texts(code)?.0.as_ptr())),
        "cuGetErrorString" => {
            entry(|code, out: Pointer<_>| out.set(status::texts(code)?.1.as_ptr()))
        }

        "cuDriverGetVersion" => entry(device::driver_version),
        "cuDeviceGetCount" => entry(device::count),
        "cuDeviceGet" => entry(device::get),
        "cuDeviceGetName" => entry(device::name),
        "cuDeviceGetAttribute" => entry(device::attribute),
        "cuDeviceTotalMem_v2" => entry(device::total_memory),

        "cuDeviceGetUuid" | "cuDeviceGetUuid_v2" => entry(device::uuid),
        "cuProfilerStart" | "cuProfilerStop" => entry(context::require),

        "cuDevicePrimaryCtxRetain" => entry(context::retain_primary),
        "cuDevicePrimaryCtxRelease_v2" => entry(device::check),
        "cuCtxCreate_v3" => {
            entry(|out, _: usize, _: i32, _: u32, ordinal| context::create(out, ordinal))
        }
        "cuCtxCreate_v4" => entry(|out, _: usize, _: u32, ordinal| context::create(out, ordinal)),
        "cuCtxDestroy_v2" => entry(context::destroy),
        "cuCtxGetCurrent" => entry(context::get_current),
        "cuCtxSetCurrent" => entry(context::set_current),
        "cuCtxSynchronize" => entry(context::synchronize),
        "cuCtxSetFlags" => entry(context::require),
        "cuCtxGetLimit" => entry(context::limit),
        "cuCtxSetLimit" => entry(context::set_limit),
        "cuCtxGetCacheConfig" => entry(context::cache_config),
        "cuCtxSetCacheConfig" => entry(context::set_cache_config),
        "cuCtxGetStreamPriorityRange" => entry(context::priority_range),

        "cuStreamCreate" | "cuStreamCreateWithPriority" => entry(stream::create),
        "cuStreamDestroy_v2" => entry(stream::destroy),
        "cuStreamSynchronize" => entry(stream::synchronize),
        "cuStreamQuery" => entry(stream::query),
        "cuStreamAttachMemAsync" => entry(|_: usize, address, len| copy::check_range(address, len)),
        "cuStreamWaitEvent" => entry(event::follow),
        "cuLaunchHostFunc" => entry(stream::call_back),
        "cuEventCreate" => entry(event::create),
        "cuEventDestroy_v2" => entry(event::destroy),
        "cuEventRecord" => entry(event::record),
        "cuEventSynchronize" => entry(event::synchronize),
        "cuEventQuery" => entry(event::query),
        "cuEventElapsedTime" | "cuEventElapsedTime_v2" => entry(event::elapsed_time),

        "cuStreamBeginCapture_v2" => entry(graph::begin_capture),
        "cuStreamEndCapture" => entry(graph::end_capture),
        "cuThreadExchangeStreamCaptureMode" => entry(capture::exchange_mode),
        "cuStreamIsCapturing" => entry(graph::capture_status),
        "cuGraphInstantiateWithFlags" => entry(graph::instantiate),
        "cuGraphUpload" => entry(graph::upload),
        "cuGraphLaunch" => entry(graph::launch),
        "cuGraphDestroy" => entry(graph::destroy),
        "cuGraphExecDestroy" => entry(graph::destroy_executable),

        "cuMemAlloc_v2" => entry(memory::allocate),
        "cuMemAllocAsync" => entry(memory::allocate_in_stream),
        "cuMemAllocManaged" | "cuMemHostAlloc" => entry(memory::allocate_host_visible),
        "cuMemFree_v2" | "cuMemFreeHost" => entry(memory::free),
        "cuMemFreeAsync" => entry(memory::free_in_stream),
        "cuMemGetInfo_v2" => entry(memory::info),
        "cuMemPrefetchAsync" | "cuMemPrefetchAsync_v2" | "cuMemAdvise" | "cuMemAdvise_v2" => {
            entry(copy::check_range)
        }
        "cuMemcpyHtoDAsync_v2" => entry(copy::to_device),
        "cuMemcpyDtoHAsync_v2" => entry(copy::to_host),
        "cuMemcpyDtoDAsync_v2" => entry(copy::on_device),
        "cuMemsetD8Async" => entry(copy::fill),
        "cuMemcpyHtoD_v2" => {
            entry(|to, from, len| copy::blocking(|stream| copy::to_device(to, from, len, stream)))
        }
        "cuMemcpyDtoH_v2" => {
            entry(|to, from, len| copy::blocking(|stream| copy::to_host(to, from, len, stream)))
        }
        "cuMemcpyDtoD_v2" => entry(|to, from, len| copy::on_device(to, from, len, stream::DEFAULT)),
        "cuMemsetD8_v2" => entry(|to, byte, len| copy::fill(to, byte, len, stream::DEFAULT)),
        "cuMemcpyPeerAsync" => entry(|to, _: usize, from, _: usize, len, stream| {
            copy::on_device(to, from, len, stream)
        }),

        "cuModuleLoad" => entry(module::load_file),
        "cuModuleLoadData" => entry(module::load),
        "cuModuleLoadDataEx" => entry(module::load_with_options),
        "cuModuleUnload" => entry(module::unload),
        "cuModuleGetFunction" => entry(module::kernel),
        "cuModuleGetGlobal_v2" => entry(module::global),
        "cuFuncGetAttribute" => entry(function::attribute),
        "cuFuncSetAttribute" => entry(function::set_attribute),
        "cuFuncSetCacheConfig" => entry(function::check),
        "cuOccupancyMaxActiveBlocksPerMultiprocessor"
        | "cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags" => entry(function::active_blocks),
        "cuOccupancyMaxPotentialBlockSize" | "cuOccupancyMaxPotentialBlockSizeWithFlags" => {
            entry(function::best_block)
        }
        "cuOccupancyAvailableDynamicSMemPerBlock" => entry(function::available_shared),
        "cuOccupancyMaxActiveClusters" => entry(function::active_clusters),
        "cuTensorMapEncodeTiled" => entry(tensor_map::encode_tiled),
        "cuTensorMapReplaceAddress" => entry(tensor_map::replace_address),
        "cuLaunchKernelEx" => entry(launch::launch_with),
        "cuLaunchKernel" => entry(launch::launch::<false>),
        "cuLaunchCooperativeKernel" => entry(launch::launch::<true>),
        _ => return None,
    })
}

pub(crate) type Dispatch = unsafe extern "C" fn(symbol: u32, arguments: &Words) -> u32;

/// Runs a driver function. Every entry point in shim.c calls this.
///
/// # Safety
///
/// The arguments must be valid for the driver function at index `symbol` in symbols.txt.
pub(crate) unsafe extern "C" fn dispatch(symbol: u32, arguments: &Words) -> u32 {
    static ENTRIES: LazyLock<Vec<Option<Entry>>> = LazyLock::new(|| {
        include_str!("../../shim/symbols.txt").lines().map(implementation).collect()
    });

    let Some(Some(entry)) = ENTRIES.get(symbol as usize) else {
        return Status::NotSupported as u32;
    };
    if stream::is_calling_back() {
        return Status::NotPermitted as u32;
    }
    // A panic is a bug of ours, but must not abort the user's process at the C boundary.
    match catch_unwind(AssertUnwindSafe(|| entry(arguments))) {
        Ok(Ok(())) => 0,
        Ok(Err(status)) => status as u32,
        Err(_) => Status::Unknown as u32,
    }
}
