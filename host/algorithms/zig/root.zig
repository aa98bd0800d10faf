//! Reductions, scans and selections over a whole buffer, for a type and an operator of your own.
//!
//! Each function gives a struct with a `kernel`, for `@export` or `cuda.instantiate`. The kernel is one launch, knows
//! its own shape, and is `@safe`. Its last parameter is memory from the Rust function `zigkernel_algorithms::scratch`.

pub const Operator = @import("operator.zig").Operator;
pub const named = @import("operator.zig").named;
pub const Reduce = @import("reduce.zig").Reduce;
pub const InclusiveScan = @import("scan.zig").InclusiveScan;
pub const ExclusiveScan = @import("scan.zig").ExclusiveScan;
pub const Select = @import("select.zig").Select;
pub const ScratchWord = @import("board.zig").ScratchWord;
