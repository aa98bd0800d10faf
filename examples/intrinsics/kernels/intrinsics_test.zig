//! One kernel for each of five groups of CUDA intrinsics.

const cuda = @import("zcuda_kernel");

/// The threads below `staying` vote on whether their index is below `limit`; the others return
/// first, and so take no part in the barriers.
export fn barriers(
    staying: u32,
    limit: u32,
    /// For each thread: how many voted yes, whether all did, and whether any did.
    tallies: [][3]u32,
) callconv(.kernel) void {
    const thread = cuda.threadIdx().x;
    if (thread >= staying or thread >= tallies.len) return;
    const vote = thread < limit;
    tallies[thread] = .{ cuda.__syncthreads_count(vote), cuda.__syncthreads_and(vote), cuda.__syncthreads_or(vote) };
}

/// Converts each float to an integer and back, and also reinterprets it as bits.
export fn conversions(
    floats: []const f32,
    nearest: [*]i32,
    truncated: [*]u32,
    back: [*]f32,
    bits: [*]u32,
) callconv(.kernel) void {
    const i = element(floats.len) orelse return;
    nearest[i] = cuda.__float2int_rn(floats[i]);
    truncated[i] = cuda.__float2uint_rz(floats[i]);
    back[i] = cuda.__int2float_rn(nearest[i]);
    bits[i] = cuda.__float_as_uint(floats[i]);
}

/// Reads and writes with cache hints, clamping to [0, 1] on the way.
export fn cacheHints(floats: []const f32, clamped: [*]f32, copied: [*]f32) callconv(.kernel) void {
    const i = element(floats.len) orelse return;
    cuda.__stwb(&clamped[i], cuda.__saturatef(cuda.__ldca(&floats[i])));
    cuda.__stcs(&copied[i], cuda.__ldcg(&floats[i]));
}

/// For each `{ a, b, c }`: the dot product of the bytes of `a` and `b`, plus `c`.
export fn dotProducts(words: []const [3]u32, unsigned: [*]u32, signed: [*]i32) callconv(.kernel) void {
    const i = element(words.len) orelse return;
    const a, const b, const c = words[i];
    unsigned[i] = cuda.__dp4a(a, b, c);
    signed[i] = cuda.__dp4a_s32(@bitCast(a), @bitCast(b), @bitCast(c));
}

/// For each `{ x, y, selector }`: the result of `__byte_perm`, and the clock cycles that it took.
export fn permuteAndTime(words: []const [3]u32, permuted: [*]u32, cycles: [*]u32) callconv(.kernel) void {
    const i = element(words.len) orelse return;
    const start = cuda.clock();
    permuted[i] = cuda.__byte_perm(words[i][0], words[i][1], words[i][2]);
    cycles[i] = cuda.clock() -% start;
}

/// Returns this thread's index in the grid, or null if the index is `len` or more.
fn element(len: usize) ?u32 {
    const i = cuda.blockIdx().x * cuda.blockDim().x + cuda.threadIdx().x;
    return if (i < len) i else null;
}
