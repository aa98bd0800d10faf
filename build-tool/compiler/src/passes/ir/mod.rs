//! The passes on LLVM's IR.

pub(super) mod atomics;
pub(super) mod constant_memory;
pub(super) mod contraction;
pub(super) mod convergent;
pub(super) mod declarations;
pub(super) mod dynamic_shared;
pub(super) mod fast_math;
pub(super) mod float_atomics;
pub(super) mod flush;
pub(super) mod global_pointers;
pub(super) mod index_offsets;
pub(super) mod labeled_switch;
pub(super) mod launch_bounds;
pub(super) mod line_info;
pub(super) mod math;
pub(super) mod odd_parameters;
pub(super) mod panics;
pub(super) mod restrict;
pub(super) mod shared_tables;
pub(super) mod strict;
pub(super) mod unused_metadata;
pub(super) mod wide_integers;
pub(super) mod word_copies;
