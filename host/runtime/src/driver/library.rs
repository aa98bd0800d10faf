//! The driver's shared library, as it is before cudarc loads it.

use std::ffi::c_uint;

use libloading::Library;

/// Never `libcuda.so`: the dynamic loader would remember that name, and the emulator could not take it over.
pub(super) const LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

/// The CUDA release that the driver supports, such as 12040 for 12.4. This works before `cuInit`.
pub(super) fn release(library: &Library) -> Option<u32> {
    type GetVersion = unsafe extern "C" fn(&mut c_uint) -> c_uint;
    let mut release = 0;
    // SAFETY: that is the function's signature in the driver API, and it only writes the version.
    unsafe { library.get::<GetVersion>("cuDriverGetVersion").ok()?(&mut release) };
    Some(release)
}

pub(super) fn address(library: &Library, symbol: &str) -> Option<*const ()> {
    // SAFETY: any symbol has an address.
    unsafe { library.get::<*const ()>(symbol) }.ok().map(|found| *found)
}
