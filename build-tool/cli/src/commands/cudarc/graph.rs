//! Finds cudarc and its features in the dependency graph.

use cargo_metadata::{Metadata, Package};
use zigkernel_build::tool::Result;

use crate::cargo::{self, Invocation};
use crate::libraries;

/// The flags that affect the graph of a whole workspace, besides `libraries::FLAGS`.
const GRAPH_FLAGS: [&str; 4] = ["manifest-path", "features", "all-features", "no-default-features"];

/// The flags that select what one command builds.
const SELECTION_FLAGS: [&str; 4] = ["package", "workspace", "exclude", "target"];

/// The flags that select targets which can use dev-dependencies.
const DEV_FLAGS: [&str; 7] =
    ["example", "examples", "test", "tests", "bench", "benches", "all-targets"];

pub(crate) struct Graph(Metadata);

impl Graph {
    pub(crate) fn resolve(invocation: &Invocation<'_>) -> Result<Self> {
        let flags = invocation.forward(GRAPH_FLAGS.into_iter().chain(libraries::FLAGS));
        cargo::metadata("--filter-platform=host-tuple", &flags).map(Self)
    }

    /// The cudarc that `zigkernel` depends on.
    pub(super) fn cudarc(&self) -> Option<&Package> {
        let nodes = &self.0.resolve.as_ref()?.nodes;
        let runtime = nodes.iter().find(|node| self.0[&node.id].name == "zigkernel")?;
        runtime.dependencies.iter().map(|id| &self.0[id]).find(|package| package.name == "cudarc")
    }

    pub(super) fn other_versions_of<'a>(
        &'a self,
        package: &'a Package,
    ) -> impl Iterator<Item = &'a Package> {
        self.0.packages.iter().filter(|other| other.name == package.name && other.id != package.id)
    }

    /// The features of `package` that any member of the workspace turns on.
    pub(super) fn features(&self, package: &Package) -> Vec<&str> {
        let nodes = self.0.resolve.iter().flat_map(|resolve| &resolve.nodes);
        nodes
            .filter(|node| node.id == package.id)
            .flat_map(|node| &node.features)
            .map(|name| name.as_str())
            .collect()
    }
}

/// The features with which this very command builds `package`. `cargo metadata` cannot tell, since
/// it merges the features that all members of the workspace ask for.
pub(super) fn features_in_build(
    package: &Package,
    invocation: &Invocation<'_>,
) -> Result<Vec<String>> {
    let has_dev_dependencies =
        invocation.verb == cargo::Verb::Test || !invocation.forward(DEV_FLAGS).is_empty();
    let edges = if has_dev_dependencies { "--edges=normal,build,dev" } else { "--edges=no-dev" };
    let invert = format!("--invert={}@{}", package.name, package.version);
    let tree = ["tree", "--depth=0", "--format={f}", edges, &invert].map(String::from);
    let flags = GRAPH_FLAGS.into_iter().chain(SELECTION_FLAGS).chain(libraries::FLAGS);
    let features = cargo::output(tree.into_iter().chain(invocation.forward(flags)))?;
    Ok(features.split([',', '\n']).map(String::from).collect())
}
