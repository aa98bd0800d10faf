//! For `doctor`: the ways in which a dependency graph, or an nvcc, keeps cudarc from building.

use cargo_metadata::{Metadata, Package};
use zigkernel_build::tool::{Diagnostic, Result};

use crate::cargo::{self, Invocation};

const VARIABLE: &str = "CUDARC_CUDA_VERSION";
const LINKAGES: [&str; 3] = ["dynamic-loading", "dynamic-linking", "static-linking"];

pub(super) struct Graph(Metadata);

impl Graph {
    pub(super) fn resolve(invocation: &Invocation<'_>) -> Result<Self> {
        let flags = invocation.forward(["manifest-path", "offline", "frozen"]);
        cargo::metadata("--filter-platform=host-tuple", &flags).map(Self)
    }

    /// Says how cudarc will be built. `nvcc` is what `nvcc --version` prints.
    pub(super) fn examine(&self, nvcc: Option<&str>) -> Result<String> {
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
        let mut text = format!("{}, {}", ours.version, self.cuda_version(ours, nvcc)?);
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
        Ok(text)
    }

    /// In the order in which cudarc's build script decides.
    fn cuda_version(&self, cudarc: &Package, nvcc: Option<&str>) -> Result<String> {
        let is_version = |name: &&str| {
            name.strip_prefix("cuda-").is_some_and(|rest| rest.parse::<u32>().is_ok())
        };
        let known: Vec<_> = cudarc.features.keys().map(String::as_str).filter(is_version).collect();
        let chosen: Vec<_> = self.features(cudarc).into_iter().filter(is_version).collect();
        let newest = known.last().map_or("", |name| name.trim_start_matches("cuda-"));
        if let [first, second, ..] = chosen[..] {
            return Err(self
                .clash(cudarc, first, second)
                .help(format!("change `{first}` to `{second}`, or remove it"))
                .into());
        }
        if let Ok(value) = std::env::var(VARIABLE) {
            let feature = format!("cuda-{value}");
            if !known.contains(&&*feature) || chosen.iter().any(|name| *name != feature) {
                let fix = if chosen.is_empty() {
                    format!("set {VARIABLE}={newest}")
                } else {
                    format!("unset {VARIABLE}")
                };
                let error =
                    Diagnostic::error(format!("it cannot be built with {VARIABLE}={value}"));
                return Err(error.help(fix).into());
            }
            return Ok(format!("for {feature}, by {VARIABLE}"));
        }
        match (chosen.first(), nvcc) {
            (Some(feature), _) => Ok(format!("for {feature}, by that feature")),
            (None, None) => Ok("for its newest CUDA, as there is no nvcc".to_owned()),
            (None, Some(said)) => match feature_for(said).filter(|feature| known.contains(&&**feature)) {
                Some(feature) => Ok(format!("for {feature}, as the nvcc on PATH is")),
                None => Err(Diagnostic::error("it does not know the version of the nvcc on PATH, and its build script will panic")
                    .help(format!("set {VARIABLE}={newest}"))
                    .into()),
            },
        }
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
fn feature_for(nvcc: &str) -> Option<String> {
    let release = nvcc.lines().nth(3)?.split(", ").nth(1)?.split(' ').nth(1)?;
    let (major, minor) = release.split_once('.')?;
    Some(format!("cuda-{major}0{minor}0"))
}
