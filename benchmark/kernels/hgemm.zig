const cuda = @import("zcuda_kernel");
const tc = cuda.tensor_core;

const side = 128;
const depth = 32;

/// Two stages. The padding puts the eight rows of an `ldmatrix` in different banks.
const Tiles = [2][side][depth + 8]f16;
var a_tiles: Tiles align(16) addrspace(.shared) = undefined;
var b_tiles: Tiles align(16) addrspace(.shared) = undefined;

/// `c = a × bᵀ` for square matrices whose side `n` is a multiple of 128. A block has 128 × 128 sums, and a
/// warp 64 × 32. One stage is copied in while the other is multiplied.
/// @launch_bounds 256, 2
export fn hgemm(noalias a: [*]const f16, noalias b: [*]const f16, noalias c: [*]f32, n: u32) callconv(.kernel) void {
    const thread = cuda.threadIdx().x;
    const lane, const warp = .{ thread % 32, thread / 32 };
    const top, const left = .{ cuda.blockIdx().y * side, cuda.blockIdx().x * side };
    const row, const column = .{ warp / 4 * 64, warp % 4 * 32 };
    const a_rows, const b_rows = .{ a + top * n, b + left * n };

    var sums: [4][4][4]f32 = @splat(@splat(@splat(0)));
    fetch(0, a_rows, b_rows, n);
    var done: u32 = 0;
    while (done < n) : (done += depth) {
        const stage = done / depth % 2;
        tc.cp_async_wait_group(0);
        cuda.__syncthreads();
        if (done + depth < n) fetch(stage ^ 1, a_rows + (done + depth), b_rows + (done + depth), n);
        inline for (.{ 0, 16 }) |k| {
            var bs: [2][4]u32 = undefined;
            inline for (&bs, .{ 0, 16 }) |*pair, j| {
                pair.* = tc.ldmatrix(4, &b_tiles[stage][column + j + lane / 16 * 8 + lane % 8][k + lane / 8 % 2 * 8]);
            }
            inline for (&sums, .{ 0, 16, 32, 48 }) |*line, i| {
                const as = tc.ldmatrix(4, &a_tiles[stage][row + i + lane % 16][k + lane / 16 * 8]);
                inline for (line, 0..) |*sum, j| sum.* = tc.mma_f16_f32(as, bs[j / 2][j % 2 * 2 ..][0..2].*, sum.*);
            }
        }
    }

    inline for (sums, .{ 0, 16, 32, 48 }) |line, i| {
        inline for (line, .{ 0, 8, 16, 24 }) |sum, j| {
            const to = c + ((top + row + i + lane / 4) * n + left + column + j + lane % 4 * 2);
            storePair(to, sum[0..2].*);
            storePair(to + 8 * n, sum[2..4].*);
        }
    }
}

inline fn fetch(stage: u32, a: [*]const f16, b: [*]const f16, n: u32) void {
    const thread = cuda.threadIdx().x;
    inline for (.{ 0, 64 }) |half| {
        const row, const column = .{ half + thread / 4, thread % 4 * 8 };
        tc.cp_async(&a_tiles[stage][row][column], a + (row * n + column), 16);
        tc.cp_async(&b_tiles[stage][row][column], b + (row * n + column), 16);
    }
    tc.cp_async_commit_group();
}

inline fn storePair(to: [*]f32, pair: @Vector(2, f32)) void {
    @as(*@Vector(2, f32), @ptrCast(@alignCast(to))).* = pair;
}
