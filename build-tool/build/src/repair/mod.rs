//! Passes that mend Zig's unoptimised IR before LLVM optimises it.
//!
//! Zig's own PTX miscompiles barriers and never fuses a multiply with an add. Each pass is in its
//! own file, and the kernel that shows its need is among the repository's test kernels.

mod atomics;
mod constant_memory;
mod contraction;
mod convergent;
mod dynamic_shared;
mod fast_math;
mod flush;
mod global_pointers;
mod index_offsets;
mod labeled_switch;
mod launch_bounds;
mod line_info;
mod math;
mod odd_parameters;
mod panics;
mod restrict;
mod shared_tables;
mod strict;
mod wide_integers;
pub(crate) mod word_copies;

use std::collections::{BTreeSet, HashMap};

pub(crate) use constant_memory::initial_value_symbol;

use crate::config::Float;
use crate::diagnostic::Result;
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

/// `routines` gives a module that defines the math routines with these symbols.
pub(crate) fn repair(
    module: &mut Module,
    interface: &Interface,
    float: Float,
    user_files: &UserFiles,
    routines: impl Fn(&BTreeSet<String>) -> Result<Module>,
) -> Result<()> {
    constant_memory::run(module, interface);
    dynamic_shared::run(module);
    shared_tables::run(module);
    launch_bounds::run(module, interface);
    odd_parameters::run(module);
    global_pointers::run(module);
    labeled_switch::run(module);
    index_offsets::run(module);
    atomics::run(module);
    wide_integers::run(module);
    restrict::run(module);
    panics::run(module);
    convergent::run(module);
    if float == Float::Deterministic {
        strict::run(module);
    }
    math::run(module, float, routines)?;
    if matches!(float, Float::Fused | Float::Fast) {
        contraction::run(module, user_files);
    }
    if float == Float::Fast {
        fast_math::run(module, user_files);
    }
    if matches!(float, Float::Fast | Float::Deterministic) {
        flush::run(module);
    }
    // Last, because it drops the locations that tell library code from the user's.
    line_info::run(module, user_files);
    Ok(())
}
