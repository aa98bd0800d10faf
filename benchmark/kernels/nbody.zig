const cuda = @import("zcuda_kernel");

const threads = 256;
const softening = 0.01;

/// A position and a mass.
const Body = @Vector(4, f32);

var tile: [threads]Body addrspace(.shared) = undefined;

/// The acceleration of each body. Each row of the grid is a system of `n` bodies, a multiple of 256.
/// @launch_bounds 256
export fn nbody(noalias bodies: [*]const Body, noalias accelerations: [*]Body, n: u32) callconv(.kernel) void {
    const thread = cuda.threadIdx().x;
    const first = cuda.blockIdx().y * n;
    const index = first + cuda.blockIdx().x * threads + thread;
    const own = bodies[index];
    var x, var y, var z = @as([3]f32, @splat(0));
    var start: u32 = 0;
    while (start < n) : (start += threads) {
        tile[thread] = bodies[first + start + thread];
        cuda.__syncthreads();
        for (&tile) |other| {
            const dx, const dy, const dz = .{ other[0] - own[0], other[1] - own[1], other[2] - own[2] };
            const inverse = cuda.rsqrtf(softening + dx * dx + dy * dy + dz * dz);
            const pull = other[3] * inverse * inverse * inverse;
            x += dx * pull;
            y += dy * pull;
            z += dz * pull;
        }
        cuda.__syncthreads();
    }
    accelerations[index] = .{ x, y, z, 0 };
}
