//! The messages with which the passes for `float = "deterministic"` reject code.

use std::fmt::Display;

/// The fix for a sum whose order is left to the GPU.
pub(super) const FIXED_ORDER: &str = "use `cuda.block.sum` or `cuda.grid.sum`, or add integers";

pub(super) fn not_allowed(what: impl Display, why: impl Display) -> String {
    format!("{what} is not allowed with `float = \"deterministic\"`: {why}")
}
