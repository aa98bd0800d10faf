//! Matrix products on tensor cores, and the copies that feed them. All 32 lanes of a warp must make the
//! same call, except for the copies.
//!
//! A fragment is one lane's part of a matrix. For `mma_…`, the PTX ISA's "Matrix Fragments" sections say
//! which part; A is by rows and B by columns. For `wmma_…_f16`, only its loads and its store know.

const async_copy = @import("async_copy.zig");
const reflect = @import("reflect.zig");
const target = @import("target.zig");

/// A lane's part of 16 × 16 `f16` or `bf16`.
pub const MmaFragA_f16 = [4]u32;
/// A lane's part of 16 × 8 `f16` or `bf16`.
pub const MmaFragB_f16 = [2]u32;
/// A lane's part of 16 × 8 `tf32`.
pub const MmaFragA_tf32 = [4]u32;
/// A lane's part of 8 × 8 `tf32`.
pub const MmaFragB_tf32 = [2]u32;
/// A lane's part of 16 × 32 8-bit floats.
pub const MmaFragA_fp8 = [4]u32;
/// A lane's part of 32 × 8 8-bit floats.
pub const MmaFragB_fp8 = [2]u32;
/// A lane's part of 16 × 8 sums.
pub const MmaFragC_f32 = [4]f32;
/// A lane's part of 8 × 16 signed bytes.
pub const WmmaFragA_s8 = [1]u32;
/// A lane's part of 16 × 8 signed bytes.
pub const WmmaFragB_s8 = [1]u32;
/// A lane's part of 8 × 8 sums.
pub const WmmaFragC_s32 = [2]i32;

/// `a × b + c` for m16n8k16 in `f16`. On sm_75 it is two products of half the depth.
pub inline fn mma_f16_f32(a: MmaFragA_f16, b: MmaFragB_f16, c: MmaFragC_f32) MmaFragC_f32 {
    if (target.SM.atLeast(.sm_80)) return mma("m16n8k16", "f16", a, b, c);
    return mma("m16n8k8", "f16", a[2..4].*, b[1..2].*, mma("m16n8k8", "f16", a[0..2].*, b[0..1].*, c));
}

/// `a × b + c` for m16n8k16 in `bf16`. Needs sm_80.
pub inline fn mma_bf16_f32(a: MmaFragA_f16, b: MmaFragB_f16, c: MmaFragC_f32) MmaFragC_f32 {
    target.require(.sm_80, "mma_bf16_f32");
    return mma("m16n8k16", "bf16", a, b, c);
}

/// `a × b + c` for m16n8k8 in `tf32`, which is an `f32` less its low 13 bits. Needs sm_80.
pub inline fn mma_tf32_f32(a: MmaFragA_tf32, b: MmaFragB_tf32, c: MmaFragC_f32) MmaFragC_f32 {
    target.require(.sm_80, "mma_tf32_f32");
    return mma("m16n8k8", "tf32", a, b, c);
}

/// `a × b + c` for m16n8k32 in `e4m3`. Needs sm_89.
pub inline fn mma_e4m3_f32(a: MmaFragA_fp8, b: MmaFragB_fp8, c: MmaFragC_f32) MmaFragC_f32 {
    target.require(.sm_89, "mma_e4m3_f32");
    return mma("m16n8k32", "e4m3", a, b, c);
}

/// `a × b + c` for m8n8k16 in signed bytes, with the fragments of `mma`.
pub inline fn wmma_mma_s8_s32(a: WmmaFragA_s8, b: WmmaFragB_s8, c: WmmaFragC_s32) WmmaFragC_s32 {
    var d0, var d1 = @as([2]i32, @splat(0));
    asm volatile ("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 " ++ list("d", 2) ++ ", {%[a0]}, {%[b0]}, " ++ list("c", 2) ++ ";"
        : [d0] "=r" (d0),
          [d1] "=r" (d1),
        : [a0] "r" (a[0]),
          [b0] "r" (b[0]),
          [c0] "r" (c[0]),
          [c1] "r" (c[1]),
    );
    return .{ d0, d1 };
}

/// Loads 16 × 16 `f16` whose rows are `stride` elements apart. For all the loads and the store, `ptr` must
/// be a multiple of 32 bytes, and the stride of 16 bytes.
pub inline fn wmma_load_a_f16(ptr: [*]const u16, stride: u32) [8]u32 {
    return wmmaLoad("a.sync.aligned.row.m16n16k16.f16", ptr, stride);
}

/// Loads 16 × 16 `f16` whose columns are `stride` elements apart.
pub inline fn wmma_load_b_f16(ptr: [*]const u16, stride: u32) [8]u32 {
    return wmmaLoad("b.sync.aligned.col.m16n16k16.f16", ptr, stride);
}

/// Loads 16 × 16 sums whose rows are `stride` elements apart.
pub inline fn wmma_load_c_f32(ptr: [*]const f32, stride: u32) [8]f32 {
    return @as(@Vector(8, f32), @bitCast(@as(@Vector(8, u32), wmmaLoad("c.sync.aligned.row.m16n16k16.f32", ptr, stride))));
}

/// `a × b + c` for m16n16k16.
pub inline fn wmma_mma_f16_f32(a: [8]u32, b: [8]u32, c: [8]f32) [8]f32 {
    var d0, var d1, var d2, var d3, var d4, var d5, var d6, var d7 = @as([8]f32, @splat(0));
    asm volatile ("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32 " ++ operands(8, 8, 8)
        : [d0] "=f" (d0),
          [d1] "=f" (d1),
          [d2] "=f" (d2),
          [d3] "=f" (d3),
          [d4] "=f" (d4),
          [d5] "=f" (d5),
          [d6] "=f" (d6),
          [d7] "=f" (d7),
        : [a0] "r" (a[0]),
          [a1] "r" (a[1]),
          [a2] "r" (a[2]),
          [a3] "r" (a[3]),
          [a4] "r" (a[4]),
          [a5] "r" (a[5]),
          [a6] "r" (a[6]),
          [a7] "r" (a[7]),
          [b0] "r" (b[0]),
          [b1] "r" (b[1]),
          [b2] "r" (b[2]),
          [b3] "r" (b[3]),
          [b4] "r" (b[4]),
          [b5] "r" (b[5]),
          [b6] "r" (b[6]),
          [b7] "r" (b[7]),
          [c0] "f" (c[0]),
          [c1] "f" (c[1]),
          [c2] "f" (c[2]),
          [c3] "f" (c[3]),
          [c4] "f" (c[4]),
          [c5] "f" (c[5]),
          [c6] "f" (c[6]),
          [c7] "f" (c[7]),
    );
    return .{ d0, d1, d2, d3, d4, d5, d6, d7 };
}

/// Stores 16 × 16 sums, with rows `stride` elements apart.
pub inline fn wmma_store_d_f32(ptr: [*]f32, d: [8]f32, stride: u32) void {
    asm volatile ("wmma.store.d.sync.aligned.row.m16n16k16.f32 [%[ptr]], " ++ list("d", 8) ++ ", %[stride];"
        :
        : [ptr] "l" (ptr),
          [stride] "r" (stride),
          [d0] "f" (d[0]),
          [d1] "f" (d[1]),
          [d2] "f" (d[2]),
          [d3] "f" (d[3]),
          [d4] "f" (d[4]),
          [d5] "f" (d[5]),
          [d6] "f" (d[6]),
          [d7] "f" (d[7]),
        : .{ .memory = true });
}

/// Loads 1, 2 or 4 matrices of 8 × 8 16-bit elements from shared memory, as fragments for `mma`. Lane
/// `8 * m + r` gives the address of row `r` of matrix `m`, a multiple of 16 bytes.
pub inline fn ldmatrix(comptime count: u32, row: anytype) [count]u32 {
    return loadMatrices(count, "", row);
}

/// `ldmatrix`, transposing each matrix.
pub inline fn ldmatrix_trans(comptime count: u32, row: anytype) [count]u32 {
    return loadMatrices(count, ".trans", row);
}

/// Starts to copy 4, 8 or 16 bytes from global to shared memory; both addresses must be multiples of
/// that. Before sm_80 the copy is done at once, and to commit or to wait does nothing.
pub inline fn memcpy_async(destination: *anyopaque, source: *const anyopaque, comptime bytes: u32) void {
    async_copy.start(destination, source, bytes);
}

/// `memcpy_async` for pointers of any address space.
pub const cp_async = async_copy.start;
/// Makes a group of the copies that this thread has started since the last one.
pub const cp_async_commit_group = async_copy.commit;
/// Waits until at most this thread's latest `n` groups are unfinished. Other threads also need a barrier.
pub const cp_async_wait_group = async_copy.wait;
/// Waits for all this thread's copies.
pub const cp_async_wait_all = async_copy.waitForAll;

inline fn mma(comptime shape: []const u8, comptime element: []const u8, a: anytype, b: anytype, c: [4]f32) [4]f32 {
    var d0, var d1, var d2, var d3 = @as([4]f32, @splat(0));
    // A short fragment repeats, in operands that the text does not name.
    asm volatile ("mma.sync.aligned." ++ shape ++ ".row.col.f32." ++ element ++ "." ++ element ++ ".f32 " ++ operands(a.len, b.len, 4)
        : [d0] "=f" (d0),
          [d1] "=f" (d1),
          [d2] "=f" (d2),
          [d3] "=f" (d3),
        : [a0] "r" (a[0 % a.len]),
          [a1] "r" (a[1 % a.len]),
          [a2] "r" (a[2 % a.len]),
          [a3] "r" (a[3 % a.len]),
          [b0] "r" (b[0 % b.len]),
          [b1] "r" (b[1 % b.len]),
          [c0] "f" (c[0]),
          [c1] "f" (c[1]),
          [c2] "f" (c[2]),
          [c3] "f" (c[3]),
    );
    return .{ d0, d1, d2, d3 };
}

inline fn wmmaLoad(comptime form: []const u8, ptr: anytype, stride: u32) [8]u32 {
    var d0, var d1, var d2, var d3, var d4, var d5, var d6, var d7 = @as([8]u32, @splat(0));
    asm volatile ("wmma.load." ++ form ++ " " ++ list("d", 8) ++ ", [%[ptr]], %[stride];"
        : [d0] "=r" (d0),
          [d1] "=r" (d1),
          [d2] "=r" (d2),
          [d3] "=r" (d3),
          [d4] "=r" (d4),
          [d5] "=r" (d5),
          [d6] "=r" (d6),
          [d7] "=r" (d7),
        : [ptr] "l" (ptr),
          [stride] "r" (stride),
        : .{ .memory = true });
    return .{ d0, d1, d2, d3, d4, d5, d6, d7 };
}

inline fn loadMatrices(comptime count: u32, comptime transposed: []const u8, row: anytype) [count]u32 {
    if (count != 1 and count != 2 and count != 4) @compileError("'ldmatrix' loads 1, 2 or 4 matrices");
    var d0, var d1, var d2, var d3 = @as([4]u32, @splat(0));
    asm volatile ("ldmatrix.sync.aligned.m8n8.x" ++ reflect.decimal(count) ++ transposed ++ ".shared.b16 " ++ list("d", count) ++ ", [%[row]];"
        : [d0] "=r" (d0),
          [d1] "=r" (d1),
          [d2] "=r" (d2),
          [d3] "=r" (d3),
        : [row] "r" (reflect.sharedAddress(row)),
        : .{ .memory = true });
    const all: [4]u32 = .{ d0, d1, d2, d3 };
    return all[0..count].*;
}

inline fn operands(comptime a: usize, comptime b: usize, comptime c: usize) []const u8 {
    return list("d", c) ++ ", " ++ list("a", a) ++ ", " ++ list("b", b) ++ ", " ++ list("c", c) ++ ";";
}

/// `{%[a0], %[a1]}` for `list("a", 2)`.
inline fn list(comptime name: []const u8, comptime count: usize) []const u8 {
    target.requireGpu();
    comptime var text: []const u8 = "{";
    inline for (0..count) |index| text = text ++ "%[" ++ name ++ reflect.decimal(index) ++ if (index + 1 < count) "], " else "]}";
    return text;
}
