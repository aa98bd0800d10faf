//! Applies `.cargo/config.toml`, so that we compile the same code as the build script would.

use std::env;
use std::ffi::OsString;
use std::sync::OnceLock;

use cargo_config2::Config;

static REPLACED: OnceLock<Vec<(String, Option<OsString>)>> = OnceLock::new();

/// Puts the settings that concern us into the environment, where the rest of the program looks.
///
/// # Safety
///
/// No other thread may be running.
pub(crate) unsafe fn apply() {
    // Cargo will say what is wrong with a configuration that cannot be read.
    let Ok(config) = Config::load() else { return };
    let ours = config.env.into_iter().filter(|(name, entry)| {
        (name.starts_with("ZIGKERNEL_") || name == "CUDARC_CUDA_VERSION")
            && (entry.force || env::var_os(name).is_none())
    });
    let cargos = [
        ("CARGO_NET_OFFLINE", config.net.offline.map(|offline| offline.to_string())),
        ("CARGO_BUILD_JOBS", config.build.jobs.map(|jobs| jobs.to_string())),
        ("CARGO_TERM_COLOR", config.term.color.map(|color| color.as_str().to_owned())),
    ];
    let cargos = cargos
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), OsString::from(value?))));
    let mut replaced = Vec::new();
    for (name, value) in ours.map(|(name, entry)| (name, entry.value)).chain(cargos) {
        replaced.push((name.clone(), env::var_os(&name)));
        // SAFETY: the caller's promise.
        unsafe { env::set_var(name, value) };
    }
    _ = REPLACED.set(replaced);
}

/// The variables that `apply` set, each with the value that it had before, if any.
///
/// Cargo must get the original values, since it reads its configuration itself. Our copy would
/// override a newer file, and `--config`.
pub(crate) fn replaced() -> &'static [(String, Option<OsString>)] {
    REPLACED.get().map_or(&[], Vec::as_slice)
}
