//! Gives an older driver the newer calls that cudarc's safe interface makes.
//!
//! Without nvcc, cudarc is built for its newest CUDA. For example, it then times events with a function from
//! 12.8, and panics if the driver lacks it. cudarc looks for `libcuda.so` first, so a library of that name
//! can add the functions, and leave all others to the driver.

use std::error::Error;
use std::ffi::{c_int, c_uint, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::OnceLock;

use libloading::Library;

use super::elf;
use super::library::address;

type Handle = *mut c_void;

const NOT_SUPPORTED: c_uint = 801;

static DRIVER: OnceLock<&Library> = OnceLock::new();

const STAND_INS: [(&str, *const ()); 6] = [
    ("cuOccupancyMaxActiveClusters", not_supported as *const ()),
    ("cuOccupancyMaxPotentialClusterSize", not_supported as *const ()),
    ("cuCtxSetFlags", not_supported as *const ()),
    ("cuMemPrefetchAsync_v2", prefetch as *const ()),
    ("cuCtxCreate_v4", create_context as *const ()),
    ("cuEventElapsedTime_v2", elapsed_time as *const ()),
];

/// If this fails, all but those few calls still work.
pub(super) fn supply(driver: &'static Library, name: &str) {
    if DRIVER.set(driver).is_ok() {
        let lacking = STAND_INS.into_iter().filter(|(symbol, _)| address(driver, symbol).is_none());
        _ = load(name, &Vec::from_iter(lacking));
    }
}

fn load(driver: &str, functions: &[(&str, *const ())]) -> Result<(), Box<dyn Error>> {
    let Some(&(first, its_address)) = functions.first() else { return Ok(()) };
    // SAFETY: the name is a C string. glibc's own wrapper is newer than some systems that have a GPU.
    let descriptor =
        unsafe { libc::syscall(libc::SYS_memfd_create, c"libcuda.so".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error().into());
    }
    // SAFETY: the descriptor is new, so nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor as c_int) };
    file.write_all(&elf::library("libcuda.so", driver, functions))?;

    // SAFETY: the library has no code.
    let library = unsafe { Library::new(format!("/proc/self/fd/{}", file.as_raw_fd())) }?;
    // Before 2.28, glibc relocates even symbols with absolute addresses.
    if address(&library, first) == Some(its_address) {
        // The loader knows the library by its path, so the descriptor's number must not be reused.
        std::mem::forget((library, file));
    }
    Ok(())
}

/// # Safety
///
/// `F` must be the type of the driver's function.
unsafe fn older<F: Copy>(symbol: &str) -> Option<F> {
    // SAFETY: the caller's promise, and the driver is never unloaded.
    unsafe { DRIVER.get()?.get::<F>(symbol) }.ok().map(|found| *found)
}

unsafe extern "C" fn elapsed_time(milliseconds: *mut f32, start: Handle, end: Handle) -> c_uint {
    type Older = unsafe extern "C" fn(*mut f32, Handle, Handle) -> c_uint;
    // SAFETY: that is its type in `cuda.h`, and it asks the same of its arguments.
    unsafe {
        older::<Older>("cuEventElapsedTime")
            .map_or(NOT_SUPPORTED, |call| call(milliseconds, start, end))
    }
}

/// `CUmemLocation`
#[repr(C)]
struct Location {
    kind: c_uint,
    id: c_int,
}

unsafe extern "C" fn prefetch(
    address: u64,
    len: usize,
    to: Location,
    _flags: c_uint,
    stream: Handle,
) -> c_uint {
    type Older = unsafe extern "C" fn(u64, usize, c_int, Handle) -> c_uint;
    // Every other kind is the host, which is device -1.
    let device = if to.kind == 1 { to.id } else { -1 };
    // SAFETY: as in `elapsed_time`.
    unsafe {
        older::<Older>("cuMemPrefetchAsync")
            .map_or(NOT_SUPPORTED, |call| call(address, len, device, stream))
    }
}

unsafe extern "C" fn create_context(
    out: *mut Handle,
    options: Handle,
    flags: c_uint,
    device: c_int,
) -> c_uint {
    type Older = unsafe extern "C" fn(*mut Handle, c_uint, c_int) -> c_uint;
    if !options.is_null() {
        return NOT_SUPPORTED;
    }
    // SAFETY: as in `elapsed_time`.
    unsafe {
        older::<Older>("cuCtxCreate_v2").map_or(NOT_SUPPORTED, |call| call(out, flags, device))
    }
}

extern "C" fn not_supported() -> c_uint {
    NOT_SUPPORTED
}

#[cfg(test)]
mod tests {
    use super::STAND_INS;
    use crate::driver::installed::NEWER_CALLS;

    #[test]
    fn each_call_that_doctor_warns_of_has_a_stand_in() {
        assert_eq!(STAND_INS.map(|(name, _)| name), NEWER_CALLS.map(|(name, _)| name));
    }
}
