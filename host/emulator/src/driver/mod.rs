//! The CUDA driver API. Work is done at once, so streams and events only keep time.

mod abi;
mod context;
mod device;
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

        "cuDevicePrimaryCtxRetain" => entry(context::retain_primary),
        "cuDevicePrimaryCtxRelease_v2" => entry(device::check),
        "cuCtxGetCurrent" => entry(context::get_current),
        "cuCtxSetCurrent" => entry(context::set_current),
        "cuCtxSynchronize" => entry(context::require),

        "cuStreamCreate" | "cuStreamCreateWithPriority" => entry(stream::create),
        "cuStreamDestroy_v2" => entry(stream::destroy),
        "cuStreamSynchronize" | "cuStreamQuery" | "cuStreamAttachMemAsync" => entry(stream::check),
        "cuStreamWaitEvent" => entry(stream::wait_for_event),
        "cuEventCreate" => entry(stream::create_event),
        "cuEventDestroy_v2" => entry(stream::destroy_event),
        "cuEventRecord" => entry(stream::record_event),
        "cuEventSynchronize" | "cuEventQuery" => entry(stream::check_event),
        "cuEventElapsedTime" | "cuEventElapsedTime_v2" => entry(stream::elapsed_time),

        "cuMemAlloc_v2" => entry(memory::allocate),
        "cuMemAllocAsync" => entry(memory::allocate_in_stream),
        "cuMemAllocManaged" | "cuMemHostAlloc" => entry(memory::allocate_host_visible),
        "cuMemFree_v2" | "cuMemFreeAsync" | "cuMemFreeHost" => entry(memory::free),
        "cuMemGetInfo_v2" => entry(memory::info),
        "cuMemcpyHtoD_v2" | "cuMemcpyHtoDAsync_v2" => entry(memory::copy_to_device),
        "cuMemcpyDtoH_v2" | "cuMemcpyDtoHAsync_v2" => entry(memory::copy_to_host),
        "cuMemcpyDtoD_v2" | "cuMemcpyDtoDAsync_v2" => entry(memory::copy_on_device),
        "cuMemsetD8_v2" | "cuMemsetD8Async" => entry(memory::fill),

        "cuModuleLoadData" => entry(module::load),
        "cuModuleLoadDataEx" => entry(module::load_with_options),
        "cuModuleUnload" => entry(module::unload),
        "cuModuleGetFunction" => entry(module::kernel),
        "cuModuleGetGlobal_v2" => entry(module::global),
        "cuFuncGetAttribute" => entry(launch::attribute),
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
