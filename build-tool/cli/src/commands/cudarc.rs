//! The ways in which a dependency graph, an nvcc or a driver can keep cudarc from working.
//!
//! A CUDA release is a number here, as in cudarc's features: 12040 stands for 12.4.

use std::collections::BTreeSet;

use cargo_metadata::{Metadata, Package};
use zigkernel_build::tool::{Diagnostic, Result, Severity};

use super::programs::answer;
use crate::cargo::{self, CUDARC_RELEASE, CUDARC_VARIABLE as VARIABLE, Invocation};
use crate::terminal::Terminal;

/// Those that the oldest cudarc which we accept knows. For them, Cargo need not be asked.
const SURELY_KNOWN: [u32; 19] = [
    11040, 11050, 11060, 11070, 11080, 12000, 12010, 12020, 12030, 12040, 12050, 12060, 12080,
    12090, 13000, 13010, 13020, 13030, 13040,
];

const LINKAGES: [&str; 3] = ["dynamic-loading", "dynamic-linking", "static-linking"];

/// If cudarc's build script would panic at the nvcc on PATH, has Cargo build it for the nearest release that it knows.
pub(super) fn work_round_nvcc(invocation: &Invocation<'_>, terminal: &Terminal) {
    let Some(nvcc) = nvcc_version().filter(|_| std::env::var_os(VARIABLE).is_none()) else {
        return;
    };
    if release_in(&nvcc).is_some_and(|release| SURELY_KNOWN.contains(&release)) {
        return;
    }
    // Cargo will say what is wrong with a graph that it cannot resolve.
    let Some(release) = Graph::resolve(invocation).ok().and_then(|graph| graph.stand_in_for(&nvcc))
    else {
        return;
    };
    let message = format!(
        "cudarc does not know the version of the nvcc on PATH, so it is built for CUDA {}",
        dotted(release)
    );
    let help = format!(
        "plain `cargo` needs the same: put `{VARIABLE} = \"{release}\"` under `[env]` in .cargo/config.toml"
    );
    terminal.report(&[Diagnostic::new(Severity::Warning, message).help(help)], None);
    _ = CUDARC_RELEASE.set(release);
}

/// What `nvcc --version` prints.
pub(super) fn nvcc_version() -> Option<String> {
    answer("nvcc", &["--version"])?.ok()
}

/// How cudarc will be built.
pub(super) struct Plan {
    pub(super) release: u32,
    pub(super) description: String,
}

impl Plan {
    /// Names what cudarc would call and the installed driver lacks.
    pub(super) fn gaps_in_driver(&self) -> Option<String> {
        let driver = zigkernel::__private::installed_driver()?;
        let called = driver.lacking.iter().filter(|&&(_, since)| since <= self.release);
        let names = Vec::from_iter(called.map(|(name, _)| format!("`{name}`"))).join(", ");
        let nearest = nearest(&SURELY_KNOWN, Some(driver.release))?;
        (!names.is_empty()).then(|| {
            format!(
                "it is for CUDA {} and lacks {names}, which cudarc calls when it is built for CUDA {}\n\
                 note: such a call panics, unless `zigkernel::context` has first supplied a stand-in, as it does on Linux\n\
                 help: update the driver, or set {VARIABLE}={nearest}",
                dotted(driver.release),
                dotted(self.release)
            )
        })
    }
}

pub(super) struct Graph(Metadata);

impl Graph {
    pub(super) fn resolve(invocation: &Invocation<'_>) -> Result<Self> {
        let flags = invocation.forward(["manifest-path", "offline", "frozen"]);
        cargo::metadata("--filter-platform=host-tuple", &flags).map(Self)
    }

    /// Says how cudarc will be built. `nvcc` is what `nvcc --version` prints.
    pub(super) fn examine(&self, nvcc: Option<&str>) -> Result<Plan> {
        let ours = self
            .ours()
            .ok_or_else(|| Diagnostic::error("`zigkernel` is not among the dependencies"))?;
        let features = self.features(ours);
        let linkages: Vec<_> =
            LINKAGES.into_iter().filter(|name| features.contains(name)).collect();
        if let [first, second, ..] = linkages[..] {
            return Err(self
                .clash(ours, first, second)
                .help(format!(
                    "remove `{first}`; zigkernel loads the driver at run time unless told otherwise"
                ))
                .into());
        }
        let (release, reason) = self.cuda_release(ours, nvcc)?;
        let mut text = format!("{}, for cuda-{release}, {reason}", ours.version);
        if let Some(linkage) = linkages.iter().find(|name| name.ends_with("linking")) {
            text += &format!(
                "\nwith `{linkage}`, programs need the CUDA toolkit to link, and cannot use the emulator"
            );
        }
        for other in
            self.0.packages.iter().filter(|other| other.name == "cudarc" && other.id != ours.id)
        {
            text += &format!(
                "\nlaunchers take the buffers of cudarc {} only as a `RawBuffer`",
                other.version
            );
        }
        Ok(Plan { release, description: text })
    }

    /// The release, and why. This follows the order in which cudarc's build script decides.
    fn cuda_release(&self, cudarc: &Package, nvcc: Option<&str>) -> Result<(u32, String)> {
        let (known, chosen) = (releases(cudarc.features.keys()), releases(self.features(cudarc)));
        let newest = known.last().copied().unwrap_or_default();
        if let [first, second, ..] = chosen[..] {
            let [first, second] = [first, second].map(|release| format!("cuda-{release}"));
            return Err(self
                .clash(cudarc, &first, &second)
                .help(format!("change `{first}` to `{second}`, or remove it"))
                .into());
        }
        if let Ok(value) = std::env::var(VARIABLE) {
            let is_usable = |release: &u32| {
                known.contains(release) && chosen.iter().all(|other| other == release)
            };
            let Some(release) = value.parse().ok().filter(is_usable) else {
                let fix = if chosen.is_empty() {
                    format!("set {VARIABLE}={newest}")
                } else {
                    format!("unset {VARIABLE}")
                };
                return Err(Diagnostic::error(format!(
                    "it cannot be built with {VARIABLE}={value}"
                ))
                .help(fix)
                .into());
            };
            return Ok((release, format!("by {VARIABLE}")));
        }
        let Some(nvcc) = nvcc.filter(|_| chosen.is_empty()) else {
            return Ok(match chosen.first() {
                Some(&release) => (release, "by that feature".to_owned()),
                None => (newest, "its newest, as there is no nvcc".to_owned()),
            });
        };
        match self.stand_in_for(nvcc) {
            None => Ok((release_in(nvcc).unwrap_or(newest), "as the nvcc on PATH is".to_owned())),
            Some(release) => Err(Diagnostic::error("cudarc does not know the version of the nvcc on PATH, so plain `cargo build` will fail")
                .note("`cargo zigkernel build` works round that")
                .help(format!("set {VARIABLE}={release}"))
                .into()),
        }
    }

    /// The release to build cudarc for, if it would ask this `nvcc` and not know the answer.
    fn stand_in_for(&self, nvcc: &str) -> Option<u32> {
        let cudarc = self.ours()?;
        let (known, release) = (releases(cudarc.features.keys()), release_in(nvcc));
        let is_settled = !releases(self.features(cudarc)).is_empty()
            || release.is_some_and(|release| known.contains(&release));
        nearest(&known, release).filter(|_| !is_settled)
    }

    /// The cudarc that `zigkernel` depends on.
    fn ours(&self) -> Option<&Package> {
        let runtime = self
            .0
            .resolve
            .as_ref()?
            .nodes
            .iter()
            .find(|node| self.0[&node.id].name == "zigkernel")?;
        runtime.dependencies.iter().map(|id| &self.0[id]).find(|package| package.name == "cudarc")
    }

    fn features(&self, package: &Package) -> Vec<&str> {
        let nodes = self.0.resolve.iter().flat_map(|resolve| &resolve.nodes);
        nodes
            .filter(|node| node.id == package.id)
            .flat_map(|node| &node.features)
            .map(|name| name.as_str())
            .collect()
    }

    fn clash(&self, cudarc: &Package, first: &str, second: &str) -> Diagnostic {
        Diagnostic::error(format!(
            "its features `{first}` and `{second}` are both on, and do not compile together"
        ))
        .note(format!(
            "`cargo tree -e features -i cudarc@{}` shows which crate asks for each",
            cudarc.version
        ))
    }
}

/// cudarc reads the fourth line, as in `Cuda compilation tools, release 12.6, V12.6.85`.
fn release_in(nvcc: &str) -> Option<u32> {
    let release = nvcc.lines().nth(3)?.split(", ").nth(1)?.split(' ').nth(1)?;
    let (major, minor) = release.split_once('.')?;
    Some(u32::from(major.parse::<u16>().ok()?) * 1000 + u32::from(minor.parse::<u16>().ok()?) * 10)
}

/// The releases that these features name, oldest first.
fn releases(features: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u32> {
    let named =
        features.into_iter().filter_map(|name| name.as_ref().strip_prefix("cuda-")?.parse().ok());
    Vec::from_iter(BTreeSet::from_iter(named))
}

/// The newest of `known` that is no newer than `release`, or else the oldest.
fn nearest(known: &[u32], release: Option<u32>) -> Option<u32> {
    known
        .iter()
        .rfind(|&&each| release.is_none_or(|release| each <= release))
        .or(known.first())
        .copied()
}

fn dotted(release: u32) -> String {
    format!("{}.{}", release / 1000, release % 1000 / 10)
}
