//! The files to which debug information refers.

use std::collections::HashMap;

use camino::Utf8PathBuf;
use zigkernel_llvm_ir::{Attachments, NodeId, Nodes};

/// The path of the file that holds a scope, a variable or a location.
pub(crate) fn path_of(nodes: &Nodes, node: NodeId) -> Option<Utf8PathBuf> {
    path(nodes, file_of(nodes, node)?)
}

/// A location, and then each call into which it was inlined.
pub(crate) fn call_chain(nodes: &Nodes, location: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(location), |&inner| nodes.link(inner, "inlinedAt"))
}

fn file_of(nodes: &Nodes, node: NodeId) -> Option<NodeId> {
    nodes.link(node, "file").or_else(|| nodes.link(nodes.link(node, "scope")?, "file"))
}

fn path(nodes: &Nodes, file: NodeId) -> Option<Utf8PathBuf> {
    Some(Utf8PathBuf::from(nodes.string(file, "directory")?).join(nodes.string(file, "filename")?))
}

/// The `DIFile`s that are the user's, rather than a library's, each with its path in the package.
pub(crate) struct UserFiles(HashMap<NodeId, String>);

impl UserFiles {
    /// `in_package` maps a user's file to its path in the package.
    pub(crate) fn find(nodes: &Nodes, in_package: impl Fn(Utf8PathBuf) -> Option<String>) -> Self {
        let files = nodes.of_kind("DIFile").into_iter();
        Self(files.filter_map(|file| Some((file, in_package(path(nodes, file)?)?))).collect())
    }

    pub(crate) fn path(&self, file: NodeId) -> Option<&str> {
        self.0.get(&file).map(String::as_str)
    }

    /// The path of the user's file that contains a scope or a location.
    pub(crate) fn path_of(&self, nodes: &Nodes, node: NodeId) -> Option<&str> {
        self.path(file_of(nodes, node)?)
    }

    /// Whether a scope or a location is in one of the user's files.
    pub(crate) fn contain(&self, nodes: &Nodes, node: NodeId) -> bool {
        file_of(nodes, node).is_some_and(|file| self.0.contains_key(&file))
    }

    /// Whether the instruction with these attachments comes from one of the user's files.
    pub(crate) fn wrote(&self, nodes: &Nodes, attachments: &Attachments) -> bool {
        attachments.debug.is_some_and(|location| self.contain(nodes, location))
    }
}
