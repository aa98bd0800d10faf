//! Makes the emulator this process's CUDA driver.

use std::sync::OnceLock;

use crate::settings::{self, BadSetting};

/// Why the emulator could not become the driver.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InstallError {
    /// The emulator needs glibc's dynamic loader.
    #[error("the emulator runs only on Linux with glibc")]
    UnsupportedPlatform,
    /// An environment variable has an invalid value.
    #[error("{variable} is `{value}`; set it to {expected}")]
    Setting {
        /// The variable.
        variable: &'static str,
        /// Its value.
        value: String,
        /// The values that the variable accepts.
        expected: &'static str,
    },
    /// The system would not load the stand-in for `libcuda.so`.
    #[error("the emulator's libcuda.so could not be loaded: {0}")]
    Load(String),
}

fn read_settings() -> Result<(), InstallError> {
    settings::read().map_err(|BadSetting { variable, value, expected }| InstallError::Setting {
        variable,
        value,
        expected,
    })
}

/// Makes the emulator the library that `dlopen("libcuda.so")` finds. Calling it again is free.
///
/// Call this before cudarc's first driver call, after which cudarc keeps the driver that it has loaded. To
/// tell which driver that is, compare the device's name with [`DEVICE_NAME`](crate::DEVICE_NAME).
pub fn install() -> Result<(), InstallError> {
    static INSTALLED: OnceLock<Result<(), InstallError>> = OnceLock::new();
    INSTALLED.get_or_init(|| read_settings().and_then(|()| load_shim())).clone()
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn load_shim() -> Result<(), InstallError> {
    use std::error::Error;
    use std::fs::File;
    use std::io::{self, Write};
    use std::os::fd::{AsRawFd, FromRawFd};

    use crate::driver::{Dispatch, dispatch};

    fn load() -> Result<(), Box<dyn Error>> {
        // SAFETY: the name is a C string.
        let descriptor = unsafe { libc::memfd_create(c"libcuda.so".as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(io::Error::last_os_error().into());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        let mut file = unsafe { File::from_raw_fd(descriptor) };
        file.write_all(include_bytes!(concat!(env!("OUT_DIR"), "/libcuda.so")))?;

        // SAFETY: this is shim.c, which runs nothing when it is loaded.
        let shim =
            unsafe { libloading::Library::new(format!("/proc/self/fd/{}", file.as_raw_fd())) }?;
        // SAFETY: shim.c declares the variable with this type, and no entry point has run yet.
        unsafe { shim.get::<*mut Dispatch>(c"zigkernel_dispatch")?.write(dispatch) };

        // The loader knows the library by its path, so the descriptor's number must not be reused.
        std::mem::forget((shim, file));
        Ok(())
    }

    load().map_err(|error| InstallError::Load(error.source().unwrap_or(&*error).to_string()))
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn load_shim() -> Result<(), InstallError> {
    Err(InstallError::UnsupportedPlatform)
}
