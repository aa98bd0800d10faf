const cuda = @import("zcuda_kernel");

/// Seven points, inside a cube of side `n`. A thread walks along z, and keeps its column in registers.
/// @launch_bounds 256
export fn stencil(noalias in: [*]const f32, noalias out: [*]f32, n: u32, own: f32, near: f32) callconv(.kernel) void {
    const x = cuda.blockIdx().x * cuda.blockDim().x + cuda.threadIdx().x;
    const y = cuda.blockIdx().y * cuda.blockDim().y + cuda.threadIdx().y;
    if (x == 0 or y == 0 or x >= n - 1 or y >= n - 1) return;
    const plane = n * n;
    var i = y * n + x;
    var below, var here = .{ in[i], in[i + plane] };
    var z: u32 = 1;
    while (z < n - 1) : (z += 1) {
        i += plane;
        const above = in[i + plane];
        out[i] = own * here + near * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above);
        below = here;
        here = above;
    }
}
