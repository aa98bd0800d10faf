//! Gravity between all pairs of particles, in leapfrog steps.

const cuda = @import("zcuda_kernel");

const Vec3 = @Vector(3, f32);

/// A point mass.
pub const Particle = struct {
    position: Vec3,
    velocity: Vec3,
    mass: f32 = 1,
};

/// The laws of this universe.
pub const Physics = extern struct {
    gravity: f32 = 1,
    /// The distance below which the pull stops growing.
    softening: f32 = 0.1,
};

export const physics: Physics addrspace(.constant) = .{};

const tile_len = 128;
var tile: [tile_len]@Vector(4, f32) addrspace(.shared) = undefined;

/// Advances the particles in `from` by the time step `dt`, and writes them to `to`.
/// @safe
/// @launch_bounds 128
/// @requires block.x == 128 and to.len == from.len
export fn step(from: []const Particle, to: []Particle, dt: f32) callconv(.kernel) void {
    const lane = cuda.threadIdx().x;
    const i = cuda.blockIdx().x * tile_len + lane;
    const half_dt: Vec3 = @splat(dt / 2);
    const here: Vec3 = if (i < from.len) from[i].position + from[i].velocity * half_dt else @splat(0);

    var pull: Vec3 = @splat(0);
    var start: usize = 0;
    while (start < from.len) : (start += tile_len) {
        // Each thread fetches one particle for the whole block.
        if (start + lane < from.len) {
            const other = from[start + lane];
            const there = other.position + other.velocity * half_dt;
            tile[lane] = .{ there[0], there[1], there[2], other.mass };
        }
        cuda.__syncthreads();
        for (0..@min(tile_len, from.len - start)) |j| {
            const other = tile[j];
            const apart = Vec3{ other[0], other[1], other[2] } - here;
            const squared = @reduce(.Add, apart * apart) + physics.softening * physics.softening;
            pull += apart * @as(Vec3, @splat(other[3] / (squared * @sqrt(squared))));
        }
        cuda.__syncthreads();
    }

    if (i >= from.len) return;
    const velocity = from[i].velocity + pull * @as(Vec3, @splat(physics.gravity * dt));
    to[i] = .{ .position = here + velocity * half_dt, .velocity = velocity, .mass = from[i].mass };
}
