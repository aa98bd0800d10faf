//! Matrix products on tensor cores, and the copies that feed them. All 32 lanes of a warp must make the
//! same call, except for the copies.
//!
//! A fragment is one lane's part of a matrix. For `mma_…`, the "Matrix Fragments" sections of the PTX ISA say which
//! elements each lane holds; A is row-major and B is column-major. For `wmma_…_f16` the layout is unspecified, so use
//! the `wmma_load_…` and `wmma_store_…` functions.

const async_copy = @import("async_copy.zig");
const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const reflect = @import("reflect.zig");
const target = @import("target.zig");

/// A lane's fragment of A, a 16 × 16 matrix of `f16` or `bf16`.
pub const MmaFragA_f16 = [4]u32;
/// A lane's fragment of B, a 16 × 8 matrix of `f16` or `bf16`.
pub const MmaFragB_f16 = [2]u32;
/// A lane's fragment of A, a 16 × 8 matrix of `tf32`.
pub const MmaFragA_tf32 = [4]u32;
/// A lane's fragment of B, an 8 × 8 matrix of `tf32`.
pub const MmaFragB_tf32 = [2]u32;
/// A lane's fragment of A, a 16 × 32 matrix of 8-bit floats.
pub const MmaFragA_fp8 = [4]u32;
/// A lane's fragment of B, a 32 × 8 matrix of 8-bit floats.
pub const MmaFragB_fp8 = [2]u32;
/// A lane's fragment of the accumulator C, a 16 × 8 matrix of `f32`.
pub const MmaFragC_f32 = [4]f32;
/// A lane's fragment of A, an 8 × 16 matrix of signed bytes.
pub const WmmaFragA_s8 = [1]u32;
/// A lane's fragment of B, a 16 × 8 matrix of signed bytes.
pub const WmmaFragB_s8 = [1]u32;
/// A lane's fragment of the accumulator C, an 8 × 8 matrix of `i32`.
pub const WmmaFragC_s32 = [2]i32;

/// `a × b + c` for m16n8k16 in `f16`. On sm_75 it runs as two m16n8k8 products.
pub inline fn mma_f16_f32(a: MmaFragA_f16, b: MmaFragB_f16, c: MmaFragC_f32) MmaFragC_f32 {
    if (target.SM.atLeast(.sm_80)) return mma("m16n8k16", "f16", a, b, c);
    return mma("m16n8k8", "f16", a[2..4].*, b[1..2].*, mma("m16n8k8", "f16", a[0..2].*, b[0..1].*, c));
}

/// `a × b + c` for m16n8k16 in `bf16`. Needs sm_80.
pub inline fn mma_bf16_f32(a: MmaFragA_f16, b: MmaFragB_f16, c: MmaFragC_f32) MmaFragC_f32 {
    target.require(.sm_80, "mma_bf16_f32");
    return mma("m16n8k16", "bf16", a, b, c);
}

/// `a × b + c` for m16n8k8 in `tf32`, which is an `f32` without its low 13 bits. Needs sm_80.
pub inline fn mma_tf32_f32(a: MmaFragA_tf32, b: MmaFragB_tf32, c: MmaFragC_f32) MmaFragC_f32 {
    target.require(.sm_80, "mma_tf32_f32");
    return mma("m16n8k8", "tf32", a, b, c);
}

/// `a × b + c` for m16n8k32 in `e4m3`. Needs sm_89.
pub inline fn mma_e4m3_f32(a: MmaFragA_fp8, b: MmaFragB_fp8, c: MmaFragC_f32) MmaFragC_f32 {
    target.require(.sm_89, "mma_e4m3_f32");
    return mma("m16n8k32", "e4m3", a, b, c);
}

/// `a × b + c` for m8n8k16 in signed bytes. Despite the name, its fragments are laid out as for `mma`.
pub inline fn wmma_mma_s8_s32(a: WmmaFragA_s8, b: WmmaFragB_s8, c: WmmaFragC_s32) WmmaFragC_s32 {
    return product("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32", a, b, c);
}

/// Loads A, a 16 × 16 matrix of `f16` whose rows are `stride` elements apart. `ptr` must be aligned to 32 bytes, and
/// the stride must be a multiple of 16 bytes.
pub inline fn wmma_load_a_f16(ptr: [*]const u16, stride: u32) [8]u32 {
    return wmmaLoad("a.sync.aligned.row.m16n16k16.f16", ptr, stride);
}

/// Loads B, a 16 × 16 matrix of `f16` whose columns are `stride` elements apart. The alignment is as for
/// `wmma_load_a_f16`.
pub inline fn wmma_load_b_f16(ptr: [*]const u16, stride: u32) [8]u32 {
    return wmmaLoad("b.sync.aligned.col.m16n16k16.f16", ptr, stride);
}

/// Loads the accumulator C, a 16 × 16 matrix whose rows are `stride` elements apart. The alignment is as for
/// `wmma_load_a_f16`.
pub inline fn wmma_load_c_f32(ptr: [*]const f32, stride: u32) [8]f32 {
    return @as(@Vector(8, f32), @bitCast(@as(@Vector(8, u32), wmmaLoad("c.sync.aligned.row.m16n16k16.f32", ptr, stride))));
}

/// `a × b + c` for m16n16k16 in `f16`, on fragments from the `wmma_load_…` functions.
pub inline fn wmma_mma_f16_f32(a: [8]u32, b: [8]u32, c: [8]f32) [8]f32 {
    return product("wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32", a, b, c);
}

/// Stores the 16 × 16 result, with rows `stride` elements apart. The alignment is as for `wmma_load_a_f16`.
pub inline fn wmma_store_d_f32(ptr: [*]f32, d: [8]f32, stride: u32) void {
    inlinePtx("wmma.store.d.sync.aligned.row.m16n16k16.f32 [%[ptr]], %[d], %[stride];", .{ .in = .{ .ptr = ptr, .d = d, .stride = stride } });
}

/// Loads 1, 2 or 4 matrices of 8 × 8 16-bit elements from shared memory, as fragments for `mma`. Lane `8 * m + r`
/// passes the address of row `r` of matrix `m`, which must be aligned to 16 bytes.
pub inline fn ldmatrix(comptime count: u32, row: anytype) [count]u32 {
    return loadMatrices(count, "", row);
}

/// `ldmatrix`, transposing each matrix.
pub inline fn ldmatrix_trans(comptime count: u32, row: anytype) [count]u32 {
    return loadMatrices(count, ".trans", row);
}

/// The reverse of `ldmatrix`: stores an array of 1, 2 or 4 fragments to shared memory. Needs sm_90.
pub inline fn stmatrix(row: anytype, fragments: anytype) void {
    target.require(.sm_90, "stmatrix");
    reflect.requireWritable(@TypeOf(row));
    const words: [fragments.len]u32 = fragments;
    inlinePtx(matrices("stmatrix", words.len) ++ ".shared.b16 [%[row]], %[words];", .{ .in = .{ .row = reflect.sharedAddress(row), .words = words } });
}

/// Starts a copy of 4, 8 or 16 bytes from global to shared memory. Both addresses must be aligned to that size. Before
/// sm_80 the copy is synchronous, and the commit and wait functions do nothing.
pub inline fn memcpy_async(destination: *anyopaque, source: *const anyopaque, comptime bytes: u32) void {
    async_copy.start(destination, source, bytes);
}

/// `memcpy_async` for pointers of any address space.
pub const cp_async = async_copy.start;
/// Puts the `cp_async` copies that this thread has started since its last commit into one group.
pub const cp_async_commit_group = async_copy.commit;
/// Waits until all of this thread's committed groups have finished, except for the latest `n`. A barrier must follow
/// before other threads read the data.
pub const cp_async_wait_group = async_copy.wait;
/// Waits until all of this thread's `cp_async` copies have finished.
pub const cp_async_wait_all = async_copy.waitForAll;

inline fn mma(comptime shape: []const u8, comptime element: []const u8, a: anytype, b: anytype, c: [4]f32) [4]f32 {
    return product("mma.sync.aligned." ++ shape ++ ".row.col.f32." ++ element ++ "." ++ element ++ ".f32", a, b, c);
}

inline fn product(comptime opcode: []const u8, a: anytype, b: anytype, c: anytype) @TypeOf(c) {
    var d: @TypeOf(c) = undefined;
    inlinePtx(opcode ++ " %[d], %[a], %[b], %[c];", .{ .out = .{ .d = &d }, .in = .{ .a = a, .b = b, .c = c }, .memory = false });
    return d;
}

inline fn wmmaLoad(comptime form: []const u8, ptr: anytype, stride: u32) [8]u32 {
    var d: [8]u32 = undefined;
    inlinePtx("wmma.load." ++ form ++ " %[d], [%[ptr]], %[stride];", .{ .out = .{ .d = &d }, .in = .{ .ptr = ptr, .stride = stride } });
    return d;
}

inline fn loadMatrices(comptime count: u32, comptime transposed: []const u8, row: anytype) [count]u32 {
    var d: [count]u32 = undefined;
    const text = matrices("ldmatrix", count) ++ transposed ++ ".shared.b16 %[d], [%[row]];";
    inlinePtx(text, .{ .out = .{ .d = &d }, .in = .{ .row = reflect.sharedAddress(row) } });
    return d;
}

inline fn matrices(comptime opcode: []const u8, comptime count: u32) []const u8 {
    if (count != 1 and count != 2 and count != 4) @compileError("'" ++ opcode ++ "' " ++ (if (opcode[0] == 'l') "loads" else "stores") ++ " 1, 2 or 4 matrices");
    return opcode ++ ".sync.aligned.m8n8.x" ++ reflect.decimal(count);
}
