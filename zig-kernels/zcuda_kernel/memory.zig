//! Loads and stores with a cache hint or of 128 bits, and where a pointer points.
//!
//! A hint takes a pointer into global memory, to a number or a vector of 8 to 128 bits.

const reflect = @import("reflect.zig");
const target = @import("target.zig");
const Pointee = reflect.Pointee;

/// Loads through the read-only cache. Nothing may write the value while the kernel runs.
pub inline fn __ldg(ptr: anytype) Pointee(@TypeOf(ptr)) {
    return load("nc", ptr);
}

/// `__ldg` of a `u32`.
pub inline fn __ldg_u32(ptr: *const u32) u32 {
    return __ldg(ptr);
}

/// Loads, caching at every level.
pub inline fn __ldca(ptr: anytype) Pointee(@TypeOf(ptr)) {
    return load("ca", ptr);
}

/// Loads, caching in L2 only.
pub inline fn __ldcg(ptr: anytype) Pointee(@TypeOf(ptr)) {
    return load("cg", ptr);
}

/// Loads a value that is unlikely to be used again.
pub inline fn __ldcs(ptr: anytype) Pointee(@TypeOf(ptr)) {
    return load("cs", ptr);
}

/// Stores with write-back caching.
pub inline fn __stwb(ptr: anytype, value: Pointee(@TypeOf(ptr))) void {
    store("wb", ptr, value);
}

/// Stores, caching in L2 only.
pub inline fn __stcg(ptr: anytype, value: Pointee(@TypeOf(ptr))) void {
    store("cg", ptr, value);
}

/// Stores a value that is unlikely to be used again.
pub inline fn __stcs(ptr: anytype, value: Pointee(@TypeOf(ptr))) void {
    store("cs", ptr, value);
}

/// Loads the 16 bytes of numbers from `ptr` on as a vector, or one value of 16 bytes, in one instruction. `ptr` must be a
/// multiple of 16, which `optimize = "safe"` checks.
pub inline fn load128(ptr: anytype) Wide(@TypeOf(ptr)) {
    const wide: *align(16) addrspace(spaceOf(@TypeOf(ptr))) const Wide(@TypeOf(ptr)) = @ptrCast(@alignCast(ptr));
    return wide.*;
}

/// Stores what `load128` loads.
pub inline fn store128(ptr: anytype, value: Wide(@TypeOf(ptr))) void {
    reflect.requireWritable(@TypeOf(ptr));
    const wide: *align(16) addrspace(spaceOf(@TypeOf(ptr))) @TypeOf(value) = @ptrCast(@alignCast(ptr));
    wide.* = value;
}

/// Whether `ptr` points into global memory.
pub inline fn __isGlobal(ptr: *const anyopaque) bool {
    return isIn("global", ptr);
}

/// Whether `ptr` points into shared memory.
pub inline fn __isShared(ptr: *const anyopaque) bool {
    return isIn("shared", ptr);
}

/// Whether `ptr` points into constant memory.
pub inline fn __isConstant(ptr: *const anyopaque) bool {
    return isIn("const", ptr);
}

/// Whether `ptr` points into this thread's stack.
pub inline fn __isLocal(ptr: *const anyopaque) bool {
    return isIn("local", ptr);
}

inline fn isIn(comptime space: []const u8, ptr: *const anyopaque) bool {
    return target.intrinsic("nvvm.isspacep." ++ space, bool, .{ptr});
}

inline fn spaceOf(comptime Pointer: type) @import("std").lang.AddressSpace {
    return @typeInfo(Pointer).pointer.attrs.@"addrspace" orelse .generic;
}

fn Wide(comptime Pointer: type) type {
    const T = Pointee(Pointer);
    if (@typeInfo(T) == .int or @typeInfo(T) == .float) return @Vector(16 / @sizeOf(T), T);
    return if (@sizeOf(T) == 16) T else @compileError("expected a pointer to numbers, or to a type of 16 bytes, found '" ++ @typeName(Pointer) ++ "'");
}

// Up to 64 bits travel in a 64-bit register whatever their width, which PTX allows and ptxas
// narrows: one constraint then serves every type.

inline fn load(comptime hint: []const u8, ptr: anytype) Pointee(@TypeOf(ptr)) {
    const T = Pointee(@TypeOf(ptr));
    const opcode = "ld.global." ++ hint ++ width(T);
    if (!target.onGpu()) return @as(*const T, @ptrCast(ptr)).*;
    const address = reflect.addressIn(.global, ptr);
    var low: u64 = undefined;
    if (@sizeOf(T) == 16) {
        var high: u64 = undefined;
        asm volatile (opcode ++ " {%[low], %[high]}, [%[address]];"
            : [low] "=l" (low),
              [high] "=l" (high),
            : [address] "l" (address),
            : .{ .memory = true });
        return @bitCast(@Vector(2, u64){ low, high });
    }
    asm volatile (opcode ++ " %[low], [%[address]];"
        : [low] "=l" (low),
        : [address] "l" (address),
        : .{ .memory = true });
    return @bitCast(@as(reflect.Bits(T), @truncate(low)));
}

inline fn store(comptime hint: []const u8, ptr: anytype, value: Pointee(@TypeOf(ptr))) void {
    reflect.requireWritable(@TypeOf(ptr));
    const T = @TypeOf(value);
    const opcode = "st.global." ++ hint ++ width(T);
    if (!target.onGpu()) {
        @as(*T, @ptrCast(ptr)).* = value;
        return;
    }
    const bits: u128 = @as(reflect.Bits(T), @bitCast(value));
    asm volatile (opcode ++ " [%[address]], " ++ if (@sizeOf(T) == 16) "{%[low], %[high]};" else "%[low];"
        :
        : [address] "l" (reflect.addressIn(.global, ptr)),
          [low] "l" (@as(u64, @truncate(bits))),
          [high] "l" (@as(u64, @truncate(bits >> 64))),
        : .{ .memory = true });
}

inline fn width(comptime T: type) []const u8 {
    return switch (switch (@typeInfo(T)) {
        .int, .float, .vector => @bitSizeOf(T),
        else => 0,
    }) {
        8, 16, 32, 64 => |bits| ".b" ++ reflect.decimal(bits),
        128 => ".v2.b64",
        else => @compileError("a cache hint needs a number or a vector of 8, 16, 32, 64 or 128 bits, found '" ++ @typeName(T) ++ "'"),
    };
}
