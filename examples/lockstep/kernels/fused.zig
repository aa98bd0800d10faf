//! The model, built with `float = "fused"`.

const model = @import("model.zig");

/// Launch with one thread per cell. `partials` needs one element per block.
export fn step(cells: [*]model.Cell, mean: *f32, partials: [*]f32, arrivals: *u32) callconv(.kernel) void {
    model.step(cells, mean, partials, arrivals);
}
