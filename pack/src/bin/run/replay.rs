//! The process that runs captured launches on the device.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use zigkernel::__private::jit_log;
use zigkernel::cudarc::driver::CudaModule;
use zigkernel_pack::{Capture, Outcome, load, store};

use crate::options::Plant;

/// The prefix of the fault message for a launch whose module did not load.
pub(crate) const NOT_LOADED: &str = "the driver does not load the module";

/// Where the replay of a capture leaves its [`Outcome`].
pub(crate) fn outcome_file(capture: &Path) -> PathBuf {
    capture.with_extension("outcome")
}

/// Replays the captures. Stops after the first fault, since a GPU's context does not survive one.
pub(crate) fn run(files: &[PathBuf], plants: &[Plant]) -> Result<()> {
    let context = zigkernel::context(0)?;
    // A test's launches share a module, which takes the driver seconds to compile.
    let mut last: Option<(String, Result<Arc<CudaModule>, String>)> = None;
    for file in files {
        let mut launch = load::<Capture>(file)?.launch;
        for plant in plants {
            launch.ptx = launch.ptx.replace(&plant.old, &plant.new);
        }
        last.take_if(|(ptx, _)| *ptx != launch.ptx);
        let (_, module) = last.get_or_insert_with(|| {
            let loaded = launch.load(&context);
            let refusal = |code| format!("{NOT_LOADED}: {code:?}: {}", jit_log(&launch.ptx));
            (launch.ptx.clone(), loaded.map_err(|error| refusal(error.0)))
        });
        let module = match module {
            Ok(module) => module,
            Err(refusal) => {
                store(&outcome_file(file), &Outcome::Faulted(refusal.clone()))?;
                continue;
            }
        };
        // SAFETY: a test gave the kernel these arguments, and this process has nothing else to
        // lose.
        let outcome = unsafe { launch.run(&context, module) };
        store(&outcome_file(file), &outcome)?;
        if matches!(outcome, Outcome::Faulted(_)) {
            break;
        }
    }
    Ok(())
}
