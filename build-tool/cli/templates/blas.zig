const cuda = @import("zcuda_kernel");

/// Adds `a * x` to the first `n` elements of `y`.
/// @safe
/// @requires x.len >= n and y.len >= n
export fn saxpy(a: f32, x: [*]const f32, y: [*]f32, n: u32) callconv(.kernel) void {
    const i = cuda.blockIdx().x * cuda.blockDim().x + cuda.threadIdx().x;
    if (i < n) y[i] = a * x[i] + y[i];
}
