//! Lorenz systems, each pulled gently towards the mean of all. A difference in one bit soon grows
//! until the states have nothing in common.

const cuda = @import("zcuda_kernel");

pub const Cell = struct {
    x: f32,
    y: f32,
    z: f32,
    /// Decays until it is subnormal, which exercises flushing to zero.
    charge: f32,
};

const dt = 0.0078125;

pub fn step(cells: [*]Cell, mean: *f32, partials: [*]f32, arrivals: *u32) void {
    const cell = &cells[cuda.types.globalThreadIdx()];
    const old = cell.*;
    const gap = mean.* - old.x;
    const pull = gap / @sqrt(gap * gap + 1);
    cell.* = .{
        .x = old.x + dt * (10 * (old.y - old.x) + pull),
        .y = old.y + dt * (old.x * (28 - old.z) - old.y),
        .z = old.z + dt * (old.x * old.y - 2.625 * old.z),
        .charge = old.charge * 0.875,
    };
    if (cuda.grid.sum(cell.x, partials, arrivals)) |total| mean.* = total / @as(f32, @floatFromInt(cuda.types.gridStride()));
}
