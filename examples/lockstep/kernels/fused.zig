//! The model, built with `float = "fused"`.

const model = @import("model.zig");

/// It needs a thread for each cell, and an element of `partials` for each block.
export fn step(cells: [*]model.Cell, mean: *f32, partials: [*]f32, arrivals: *u32) callconv(.kernel) void {
    model.step(cells, mean, partials, arrivals);
}
