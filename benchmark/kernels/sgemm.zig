const cuda = @import("zcuda_kernel");

const side = 128;
const depth = 8;

/// Transposed, and padded so that the stores that transpose it meet in no bank.
var a_tile: [depth][side + 4]f32 align(16) addrspace(.shared) = undefined;
var b_tile: [depth][side]f32 align(16) addrspace(.shared) = undefined;

/// `c = a × b` for square matrices whose side `n` is a multiple of 128. A block has 128 × 128 sums, and a
/// thread four squares of 4 × 4. The next tiles are fetched while these are multiplied.
/// @launch_bounds 256, 2
export fn sgemm(noalias a: [*]const f32, noalias b: [*]const f32, noalias c: [*]f32, n: u32) callconv(.kernel) void {
    const thread = cuda.threadIdx().x;
    const top, const left = .{ cuda.blockIdx().y * side, cuda.blockIdx().x * side };
    const row, const column = .{ thread / 16 * 4, thread % 16 * 4 };
    var a_next = a + ((top + thread / 2) * n + thread % 2 * 4);
    var b_next = b + (thread / 32 * n + left + thread % 32 * 4);
    var a_part, var b_part = .{ cuda.load128(a_next), cuda.load128(b_next) };

    var sums: [8][8]f32 = @splat(@splat(0));
    var done: u32 = 0;
    while (done < n) : (done += depth) {
        inline for (0..4) |k| a_tile[thread % 2 * 4 + k][thread / 2] = a_part[k];
        cuda.store128(&b_tile[thread / 32][thread % 32 * 4], b_part);
        cuda.__syncthreads();
        if (done + depth < n) {
            a_next += depth;
            b_next += depth * n;
            a_part, b_part = .{ cuda.load128(a_next), cuda.load128(b_next) };
        }
        inline for (0..depth) |k| {
            const as = eight(&a_tile[k], row);
            const bs = eight(&b_tile[k], column);
            inline for (&sums, as) |*line, x| {
                inline for (line, bs) |*sum, y| sum.* += x * y;
            }
        }
        cuda.__syncthreads();
    }

    inline for (sums, 0..) |line, i| {
        const to = c + ((top + row + @as(u32, i / 4 * 64 + i % 4)) * n + left + column);
        cuda.store128(to, line[0..4].*);
        cuda.store128(to + 64, line[4..8].*);
    }
}

inline fn eight(line: anytype, start: u32) [8]f32 {
    return @as([4]f32, cuda.load128(&line[start])) ++ @as([4]f32, cuda.load128(&line[start + 64]));
}
