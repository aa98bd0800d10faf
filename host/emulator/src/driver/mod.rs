//! The CUDA driver API: what cudarc's safe interface calls. Everything else is not supported.

mod abi;
mod context;
mod device;
mod function;
mod graph;
mod handles;
mod launch;
mod memory;
mod module;
mod status;
mod stream;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use abi::{Entry, Words, entry};
pub(crate) use status::Status;

type Result<T = ()> = std::result::Result<T, Status>;

fn implementation(symbol: &str) -> Option<Entry> {
    Some(match symbol {
        "cuInit" => entry(|| Ok(())),
        "cuGetErrorName" => entry(status::name),
        "cuGetErrorString" => entry(status::description),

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
        "cuCtxSynchronize" | "cuCtxSetFlags" => entry(context::require),
        "cuCtxGetLimit" => entry(context::limit),
        "cuCtxSetLimit" => entry(context::set_limit),
        "cuCtxGetCacheConfig" => entry(context::cache_config),
        "cuCtxSetCacheConfig" => entry(context::set_cache_config),
        "cuCtxGetStreamPriorityRange" => entry(context::priority_range),

        "cuStreamCreate" | "cuStreamCreateWithPriority" => entry(stream::create),
        "cuStreamDestroy_v2" => entry(stream::destroy),
        "cuStreamSynchronize" | "cuStreamQuery" => entry(stream::synchronize),
        "cuStreamAttachMemAsync" => {
            entry(|_: usize, address, len| memory::check_range(address, len))
        }
        "cuStreamWaitEvent" => entry(stream::wait_for_event),
        "cuLaunchHostFunc" => entry(stream::call_back),
        "cuEventCreate" => entry(stream::create_event),
        "cuEventDestroy_v2" => entry(stream::destroy_event),
        "cuEventRecord" => entry(stream::record_event),
        "cuEventSynchronize" | "cuEventQuery" => entry(stream::synchronize_event),
        "cuEventElapsedTime" | "cuEventElapsedTime_v2" => entry(stream::elapsed_time),

        "cuStreamBeginCapture_v2" => entry(graph::begin_capture),
        "cuStreamEndCapture" => entry(graph::end_capture),
        // No call is forbidden here because of a capture on another stream.
        "cuThreadExchangeStreamCaptureMode" => entry(|| Ok(())),
        "cuStreamIsCapturing" => entry(graph::capture_status),
        "cuGraphInstantiateWithFlags" => entry(graph::instantiate),
        "cuGraphUpload" => entry(graph::upload),
        "cuGraphLaunch" => entry(graph::launch),
        "cuGraphDestroy" | "cuGraphExecDestroy" => entry(graph::destroy),

        "cuMemAlloc_v2" => entry(memory::allocate),
        "cuMemAllocAsync" => entry(memory::allocate_in_stream),
        "cuMemAllocManaged" | "cuMemHostAlloc" => entry(memory::allocate_host_visible),
        "cuMemFree_v2" | "cuMemFreeHost" => entry(memory::free),
        "cuMemFreeAsync" => entry(memory::free_in_stream),
        "cuMemGetInfo_v2" => entry(memory::info),
        "cuMemPrefetchAsync_v2" | "cuMemAdvise_v2" => entry(memory::check_range),
        "cuMemcpyHtoDAsync_v2" => entry(memory::copy_to_device),
        "cuMemcpyDtoHAsync_v2" => entry(memory::copy_to_host),
        "cuMemcpyDtoDAsync_v2" => entry(memory::copy_on_device),
        "cuMemsetD8Async" => entry(memory::fill),
        "cuMemcpyHtoD_v2" => entry(|to, from, len| memory::copy_to_device(to, from, len, 0)),
        "cuMemcpyDtoH_v2" => entry(|to, from, len| memory::copy_to_host(to, from, len, 0)),
        "cuMemcpyDtoD_v2" => entry(|to, from, len| memory::copy_on_device(to, from, len, 0)),
        "cuMemsetD8_v2" => entry(|to, byte, len| memory::fill(to, byte, len, 0)),
        "cuMemcpyPeerAsync" => entry(|to, _: usize, from, _: usize, len, stream| {
            memory::copy_on_device(to, from, len, stream)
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
        "cuLaunchKernel" => entry(launch::launch),
        _ => return None,
    })
}

pub(crate) type Dispatch = unsafe extern "C" fn(symbol: u32, arguments: &Words) -> u32;

/// Where every entry point of shim.c lands.
///
/// # Safety
///
/// The arguments must be as the driver API asks for the function at `symbol` in symbols.txt.
pub(crate) unsafe extern "C" fn dispatch(symbol: u32, arguments: &Words) -> u32 {
    static ENTRIES: LazyLock<Vec<Option<Entry>>> = LazyLock::new(|| {
        include_str!("../../shim/symbols.txt").lines().map(implementation).collect()
    });

    let Some(Some(entry)) = ENTRIES.get(symbol as usize) else {
        return Status::NotSupported as u32;
    };
    // A panic is a bug of ours, but must not abort the user's process at the C boundary.
    match catch_unwind(AssertUnwindSafe(|| entry(arguments))) {
        Ok(Ok(())) => 0,
        Ok(Err(status)) => status as u32,
        Err(_) => Status::Unknown as u32,
    }
}
