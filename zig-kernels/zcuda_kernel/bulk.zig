//! Large asynchronous copies: one thread starts a copy, and continues while it runs. Both addresses and the size must
//! be multiples of 16 bytes. A copy to shared memory reports the bytes that it delivers to an `Mbarrier`. A copy to
//! global memory is awaited with `commit` and then `wait`. `TensorMap` does the same for tiles.

const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const mbarrier = @import("mbarrier.zig");
const reflect = @import("reflect.zig");
const target = @import("target.zig");
const half = @import("half.zig");

/// Starts a copy of `bytes` bytes from global to shared memory, which reports them to `barrier`. Needs sm_90.
pub inline fn load(destination: anytype, source: anytype, bytes: u32, barrier: anytype) void {
    inlinePtx(delivering("global") ++ " [%[to]], [%[from]], %[bytes], [%[barrier]];", .{
        .in = .{ .to = writable(destination), .from = reflect.addressIn(.global, source), .bytes = bytes, .barrier = mbarrier.address(barrier) },
    });
}

/// `load` into several blocks of the cluster, at the same `destination` and `barrier` in each. Bit `n` of `ranks`
/// selects the block of rank `n`. Needs sm_90.
pub inline fn multicast(destination: anytype, source: anytype, bytes: u32, barrier: anytype, ranks: u16) void {
    inlinePtx(delivering("global") ++ ".multicast::cluster [%[to]], [%[from]], %[bytes], [%[barrier]], %[ranks];", .{
        .in = .{ .to = writable(destination), .from = reflect.addressIn(.global, source), .bytes = bytes, .barrier = mbarrier.address(barrier), .ranks = ranks },
    });
}

/// Starts a copy from this block's shared memory to `destination` in the cluster's block of rank `rank`, which reports
/// to `barrier` in that block. Needs sm_90.
pub inline fn sendToBlock(destination: anytype, source: anytype, bytes: u32, barrier: anytype, rank: u32) void {
    inlinePtx(delivering("shared::cta") ++ " [%[to]], [%[from]], %[bytes], [%[barrier]];", .{ .in = .{
        .to = mbarrier.inBlock(writable(destination), rank),
        .from = reflect.sharedAddress(source),
        .bytes = bytes,
        .barrier = mbarrier.inBlock(mbarrier.address(barrier), rank),
    } });
}

/// Starts a copy of `bytes` bytes from shared to global memory. Follow it with `commit` and `wait`. Needs sm_90.
pub inline fn store(destination: anytype, source: anytype, bytes: u32) void {
    send("cp.async.bulk.global.shared::cta.bulk_group", destination, source, bytes);
}

/// How `reduce` atomically combines each source element with the element at the destination.
pub const Reduction = enum {
    /// Stores the sum of the two elements.
    add,
    /// Stores the smaller of the two elements.
    min,
    /// Stores the larger of the two elements.
    max,
    /// Stores the bitwise AND of two integers.
    @"and",
    /// Stores the bitwise OR of two integers.
    @"or",
    /// Stores the bitwise XOR of two integers.
    xor,
};

/// Like `store`, but atomically combines each element with the destination's by `op`. Floats support `.add`, and 16-bit
/// floats also `.min` and `.max`. Needs sm_90.
pub inline fn reduce(comptime op: Reduction, destination: anytype, source: anytype, bytes: u32) void {
    const T = Scalar(reflect.Pointee(@TypeOf(destination)));
    if (Scalar(reflect.Pointee(@TypeOf(source))) != T) @compileError("the source of 'reduce' must hold '" ++ @typeName(T) ++ "' too");
    send("cp.reduce.async.bulk.global.shared::cta.bulk_group." ++ @tagName(op) ++ comptime typeFor(op, T), destination, source, bytes);
}

/// Puts the copies to global memory that this thread has started since its last `commit` into one group, for `wait`.
/// Needs sm_90.
pub inline fn commit() void {
    control("commit_group");
}

/// Waits until all of this thread's committed groups have finished, except for the latest `n`. Needs sm_90.
pub inline fn wait(comptime n: u32) void {
    control("wait_group " ++ reflect.decimal(n));
}

/// Like `wait`, but only until the copies have read their sources, which can then be reused. A block must not exit
/// before its copies have read their sources. Needs sm_90.
pub inline fn waitForReads(comptime n: u32) void {
    control("wait_group.read " ++ reflect.decimal(n));
}

inline fn delivering(comptime source: []const u8) []const u8 {
    return "cp.async.bulk.shared::cluster." ++ source ++ ".mbarrier::complete_tx::bytes";
}

inline fn writable(destination: anytype) u32 {
    reflect.requireWritable(@TypeOf(destination));
    return reflect.sharedAddress(destination);
}

inline fn send(comptime opcode: []const u8, destination: anytype, source: anytype, bytes: u32) void {
    target.require(.sm_90, "bulk");
    reflect.requireWritable(@TypeOf(destination));
    inlinePtx(opcode ++ " [%[to]], [%[from]], %[bytes];", .{
        .in = .{ .to = reflect.addressIn(.global, destination), .from = reflect.sharedAddress(source), .bytes = bytes },
    });
}

inline fn control(comptime action: []const u8) void {
    target.require(.sm_90, "bulk");
    inlinePtx("cp.async.bulk." ++ action ++ ";", .{});
}

fn Scalar(comptime T: type) type {
    return if (@typeInfo(T) == .array) Scalar(@typeInfo(T).array.child) else T;
}

/// The PTX type suffix for `T`.
fn typeFor(comptime op: Reduction, comptime T: type) []const u8 {
    const is_logic = op != .add and op != .min and op != .max;
    return switch (T) {
        u32, i32, u64, i64 => if (is_logic) ".b" ++ reflect.decimal(@bitSizeOf(T)) else "." ++ reflect.ptxName(if (T == i64 and op == .add) u64 else T),
        f32, f64 => if (op == .add) "." ++ reflect.ptxName(T) else refuse(op, T),
        f16, half.Bf16 => if (is_logic) refuse(op, T) else (if (op == .add) ".noftz" else "") ++ if (T == f16) ".f16" else ".bf16",
        else => refuse(op, T),
    };
}

fn refuse(comptime op: Reduction, comptime T: type) noreturn {
    @compileError("a bulk copy has no '" ++ @tagName(op) ++ "' for '" ++ @typeName(T) ++ "'");
}
