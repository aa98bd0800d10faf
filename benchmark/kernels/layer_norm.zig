const cuda = @import("zcuda_kernel");

const threads = 256;
const Four = @Vector(4, f32);

/// Normalises each row, a block to a row of any length. `width` counts groups of four.
/// @launch_bounds 256
export fn layer_norm(
    noalias x: [*]const Four,
    noalias y: [*]Four,
    noalias gain: [*]const Four,
    noalias bias: [*]const Four,
    width: u32,
) callconv(.kernel) void {
    const row = @as(usize, cuda.blockIdx().x) * width;
    const in, const out = .{ x + row, y + row };
    const share = 0.25 / @as(f32, @floatFromInt(width));

    var sum: f32 = 0;
    var i = cuda.threadIdx().x;
    while (i < width) : (i += threads) sum += @reduce(.Add, in[i]);
    const mean: Four = @splat(cuda.block.sum(sum) * share);

    var squares: f32 = 0;
    i = cuda.threadIdx().x;
    while (i < width) : (i += threads) {
        const apart = in[i] - mean;
        squares += @reduce(.Add, apart * apart);
    }
    const scale: Four = @splat(cuda.rsqrtf(cuda.block.sum(squares) * share + 1e-5));

    i = cuda.threadIdx().x;
    while (i < width) : (i += threads) out[i] = (in[i] - mean) * scale * gain[i] + bias[i];
}
