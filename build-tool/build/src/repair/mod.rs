//! Passes that mend Zig's unoptimised IR before LLVM optimises it.
//!
//! Zig's own PTX miscompiles barriers and never fuses a multiply with an add. Each pass is in its
//! own file, and the kernel that shows its need is among the repository's test kernels.

mod constant_memory;
mod contraction;
mod convergent;
mod launch_bounds;
mod line_info;
mod odd_parameters;

use std::collections::HashMap;

pub(crate) use constant_memory::initial_value_symbol;

use crate::config::{Float, Settings};
use crate::interface::Interface;
use crate::ir::{Id, Metadata, Module};

/// The `DIFile`s that are the user's, each with its path in the package.
pub(crate) struct UserFiles(pub(crate) HashMap<Id, String>);

impl UserFiles {
    /// Whether a scope or a location is in the user's code, rather than in a library.
    fn hold(&self, metadata: &Metadata, node: Id) -> bool {
        metadata.file_of(node).is_some_and(|file| self.0.contains_key(&file))
    }
}

pub(crate) fn repair(
    module: &mut Module,
    interface: &Interface,
    settings: &Settings,
    user_files: &UserFiles,
) {
    constant_memory::run(module, interface);
    launch_bounds::run(module, interface);
    odd_parameters::run(module);
    convergent::run(module);
    if settings.float == Float::Fused {
        contraction::run(module, user_files);
    }
    // Last, because it drops the locations that tell library code from the user's.
    line_info::run(module, user_files);
}
