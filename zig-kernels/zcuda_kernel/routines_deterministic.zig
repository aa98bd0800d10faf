//! `routines.zig` as `float = "deterministic"` has it.

pub const zigkernel_deterministic = true;

comptime {
    _ = @import("routines.zig");
}
