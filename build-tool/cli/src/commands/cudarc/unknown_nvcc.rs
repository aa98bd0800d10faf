//! Keeps cudarc's build script from panicking at an nvcc whose version it does not know.

use zigkernel_build::tool::{Diagnostic, Severity};

use super::graph::{Graph, features_in_build};
use super::release::{Nvcc, SURELY_KNOWN, dotted, nearest, releases};
use crate::cargo::{CUDARC_RELEASE, CUDARC_VARIABLE as VARIABLE, Invocation};
use crate::terminal::Terminal;

/// If cudarc would ask the nvcc on PATH and not know its release, has Cargo build cudarc for the
/// nearest release that it does know.
pub(crate) fn work_round_nvcc(invocation: &Invocation<'_>, terminal: &Terminal) {
    let Some((nvcc, release)) = substitute_release(invocation) else { return };
    let found = nvcc.release.map_or("unreadable".to_owned(), dotted);
    let message = format!(
        "cudarc does not support the version of the nvcc on PATH ({found}), so cudarc is built for CUDA {}",
        dotted(release)
    );
    let help = format!(
        "plain `cargo` needs the same: put `{VARIABLE} = \"{release}\"` under `[env]` in .cargo/config.toml"
    );
    terminal.report(&[Diagnostic::new(Severity::Warning, message).help(help)], None);
    _ = CUDARC_RELEASE.set(release);
}

fn substitute_release(invocation: &Invocation<'_>) -> Option<(Nvcc, u32)> {
    if std::env::var_os(VARIABLE).is_some() {
        return None;
    }
    // The usual case needs no run of Cargo.
    let nvcc = Nvcc::find().filter(|nvcc| !nvcc.is_among(&SURELY_KNOWN))?;
    // The build itself will say what is wrong with a graph that Cargo cannot resolve.
    let graph = Graph::resolve(invocation).ok()?;
    let cudarc = graph.cudarc()?;
    let known = releases(cudarc.features.keys());
    let is_chosen_by_feature = !releases(features_in_build(cudarc, invocation).ok()?).is_empty();
    if is_chosen_by_feature || nvcc.is_among(&known) {
        return None;
    }
    Some((nvcc, nearest(&known, nvcc.release)?))
}
