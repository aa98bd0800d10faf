//! For `doctor`: how cudarc will be built, and whether the installed driver suits that build.

use cargo_metadata::Package;
use zigkernel_build::tool::{Diagnostic, Result};

use super::graph::Graph;
use super::release::{Nvcc, SURELY_KNOWN, dotted, nearest, releases};
use crate::cargo::CUDARC_VARIABLE as VARIABLE;

const LINKAGES: [&str; 3] = ["dynamic-loading", "dynamic-linking", "static-linking"];

/// How cudarc will be built.
pub(crate) struct Plan {
    release: u32,
    pub(crate) description: String,
}

impl Plan {
    /// Fails if cudarc will not build.
    pub(crate) fn of(graph: &Graph) -> Result<Self> {
        let cudarc = graph
            .cudarc()
            .ok_or_else(|| Diagnostic::error("`zigkernel` is not among the dependencies"))?;
        let features = graph.features(cudarc);
        let linkages = Vec::from_iter(LINKAGES.into_iter().filter(|name| features.contains(name)));
        if let [first, second, ..] = linkages[..] {
            let help = format!(
                "remove `{first}`; zigkernel loads the driver at run time unless told otherwise"
            );
            return Err(clash(cudarc, first, second).help(help).into());
        }

        let (release, reason) = cuda_release(cudarc, &features)?;
        let mut description = format!("{}, for cuda-{release}, {reason}", cudarc.version);
        if let Some(linkage) = linkages.iter().find(|name| name.ends_with("linking")) {
            description += &format!(
                "\nwith `{linkage}`, programs need the CUDA toolkit to link, and cannot use the emulator"
            );
        }
        for other in graph.other_versions_of(cudarc) {
            description += &format!(
                "\nlaunchers take the buffers of cudarc {} only as a `RawBuffer`",
                other.version
            );
        }
        Ok(Self { release, description })
    }

    /// Names the functions that cudarc would call and the installed driver lacks.
    pub(crate) fn gaps_in_driver(&self) -> Option<String> {
        let driver = zigkernel::__private::installed_driver()?;
        let called = driver.lacking.iter().filter(|&&(_, since)| since <= self.release);
        let names = Vec::from_iter(called.map(|(name, _)| format!("`{name}`"))).join(", ");
        let nearest = nearest(&SURELY_KNOWN, Some(driver.release))?;
        (!names.is_empty()).then(|| {
            format!(
                "the driver supports CUDA {} and lacks {names}, which cudarc calls when it is built for CUDA {}\n\
                 note: on Linux, `zigkernel::context` supplies these functions if you call it before any other use of cudarc; otherwise such a call panics\n\
                 help: update the driver, or set {VARIABLE}={nearest}",
                dotted(driver.release),
                dotted(self.release)
            )
        })
    }
}

/// The release, and why. This follows the order in which cudarc's build script decides.
fn cuda_release(cudarc: &Package, features: &[&str]) -> Result<(u32, String)> {
    let (known, chosen) = (releases(cudarc.features.keys()), releases(features));
    let newest = known.last().copied().unwrap_or_default();
    if let [first, second, ..] = chosen[..] {
        let [first, second] = [first, second].map(|release| format!("cuda-{release}"));
        let help = format!("change `{first}` to `{second}`, or remove it");
        return Err(clash(cudarc, &first, &second).help(help).into());
    }
    if let Ok(value) = std::env::var(VARIABLE) {
        let is_usable =
            |release: &u32| known.contains(release) && chosen.iter().all(|other| other == release);
        let Some(release) = value.parse().ok().filter(is_usable) else {
            let help = match chosen.is_empty() {
                true => format!("set {VARIABLE}={newest}"),
                false => format!("unset {VARIABLE}"),
            };
            let error = Diagnostic::error(format!("it cannot be built with {VARIABLE}={value}"));
            return Err(error.help(help).into());
        };
        return Ok((release, format!("as {VARIABLE} asks")));
    }
    if let Some(&release) = chosen.first() {
        return Ok((release, "as that feature asks".to_owned()));
    }
    match Nvcc::find().map(|nvcc| nvcc.release) {
        None => {
            Ok((newest, "the newest that it supports, since no working nvcc is on PATH".to_owned()))
        }
        Some(Some(release)) if known.contains(&release) => {
            Ok((release, "to match the nvcc on PATH".to_owned()))
        }
        Some(unknown) => {
            let message = "cudarc does not support the version of the nvcc on PATH, so plain `cargo build` will fail";
            Err(Diagnostic::error(message)
                .note("`cargo zigkernel build` works, because it chooses a version for cudarc")
                .help(format!("set {VARIABLE}={}", nearest(&known, unknown).unwrap_or(newest)))
                .into())
        }
    }
}

fn clash(cudarc: &Package, first: &str, second: &str) -> Diagnostic {
    let message =
        format!("its features `{first}` and `{second}` are both on, and do not compile together");
    Diagnostic::error(message).note(format!(
        "`cargo tree -e features -i cudarc@{}` shows which crate asks for each",
        cudarc.version
    ))
}
