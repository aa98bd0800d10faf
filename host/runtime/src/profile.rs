//! Counts what launches do, for a test.

use cudarc::driver::CudaContext;
use zigkernel_profile::Profile;

use crate::Error;

/// Profiles the kernels that `launches` starts on this thread, and waits for them to finish.
///
/// ```no_run
/// # fn main() -> Result<(), zigkernel::Error> {
/// # let ctx = zigkernel::context(0)?;
/// # let transpose = || Ok::<(), zigkernel::Error>(());
/// let profile = zigkernel::profile(&ctx, || transpose())?;
/// assert_eq!(profile.bank_conflicts(), 0, "{profile}");
/// # Ok(())
/// # }
/// ```
///
/// # Errors
///
/// If `launches` fails, or starts no kernel. Only the emulator can count, so it is also an error if `context` is
/// on a GPU; `launches` is then not called.
pub fn profile<T, E: From<Error>>(
    context: &CudaContext,
    launches: impl FnOnce() -> Result<T, E>,
) -> Result<Profile, E> {
    #[cfg(feature = "emulator")]
    if crate::is_emulated(context) {
        let (outcome, mut profile) = zigkernel_emulator::profile(|| {
            launches()?;
            Ok::<(), E>(context.synchronize().map_err(Error::from)?)
        });
        outcome?;
        // Otherwise an assertion that some count is 0 would pass vacuously.
        if profile.kernels.is_empty() {
            return Err(Error::NothingProfiled.into());
        }
        // Cargo runs a test in its package's folder, to which the names of the files are relative.
        for kernel in &mut profile.kernels {
            kernel.read_sources(|file| file.into());
        }
        return Ok(profile);
    }
    #[cfg(not(feature = "emulator"))]
    drop((context, launches));
    Err(Error::ProfileOnGpu.into())
}
