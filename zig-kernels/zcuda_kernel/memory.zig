//! Loads and stores with a cache hint, 128-bit loads and stores, and tests of a pointer's address space.
//!
//! The functions with a cache hint (`__ld…` and `__st…`) take a pointer into global memory. It points to a number, a
//! vector or an array of 8 to 128 bits. A pointer to an array must be aligned to the array's size, as in
//! `*align(16) const [8]Bf16`.

const reflect = @import("reflect.zig");
const small = @import("small.zig");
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

/// Loads 16 bytes from `ptr` in one instruction. It returns a vector for numbers, an array for `Bf16`, `Bf16x2` and the
/// 8-bit floats, or a single value for a 16-byte type. `ptr` must be aligned to 16 bytes, which `optimize = "safe"`
/// checks.
pub inline fn load128(ptr: anytype) Wide(@TypeOf(ptr)) {
    const wide: *align(16) addrspace(spaceOf(@TypeOf(ptr))) const Carrier(@TypeOf(ptr)) = @ptrCast(@alignCast(ptr));
    return if (isCarried(@TypeOf(ptr))) small.fromBits(Wide(@TypeOf(ptr)), @bitCast(wide.*)) else wide.*;
}

/// Stores 16 bytes at `ptr` in one instruction. The types and the alignment are as for `load128`.
pub inline fn store128(ptr: anytype, value: Wide(@TypeOf(ptr))) void {
    reflect.requireWritable(@TypeOf(ptr));
    const wide: *align(16) addrspace(spaceOf(@TypeOf(ptr))) Carrier(@TypeOf(ptr)) = @ptrCast(@alignCast(ptr));
    wide.* = if (isCarried(@TypeOf(ptr))) @bitCast(small.toBits(value)) else value;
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
    if (small.isWrapped(T)) return [16 / @sizeOf(T)]T;
    return if (@sizeOf(T) == 16) T else @compileError("expected a pointer to numbers, or to a type of 16 bytes, found '" ++ @typeName(Pointer) ++ "'");
}

inline fn isCarried(comptime Pointer: type) bool {
    return small.isWrapped(Pointee(Pointer));
}

/// The type that is actually loaded or stored. LLVM would split an array into elements, but loads a vector whole.
fn Carrier(comptime Pointer: type) type {
    return if (isCarried(Pointer)) @Vector(4, u32) else Wide(Pointer);
}

// Every value of up to 64 bits is passed in a 64-bit register, so that one `asm` constraint serves every type. PTX
// allows that, and ptxas narrows the register.

inline fn load(comptime hint: []const u8, ptr: anytype) Pointee(@TypeOf(ptr)) {
    const T = Pointee(@TypeOf(ptr));
    const opcode = "ld.global." ++ hint ++ width(@TypeOf(ptr));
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
        return small.fromBits(T, @bitCast(@Vector(2, u64){ low, high }));
    }
    asm volatile (opcode ++ " %[low], [%[address]];"
        : [low] "=l" (low),
        : [address] "l" (address),
        : .{ .memory = true });
    return small.fromBits(T, @truncate(low));
}

inline fn store(comptime hint: []const u8, ptr: anytype, value: Pointee(@TypeOf(ptr))) void {
    reflect.requireWritable(@TypeOf(ptr));
    const T = @TypeOf(value);
    const opcode = "st.global." ++ hint ++ width(@TypeOf(ptr));
    if (!target.onGpu()) {
        @as(*T, @ptrCast(ptr)).* = value;
        return;
    }
    const bits: u128 = small.toBits(value);
    asm volatile (opcode ++ " [%[address]], " ++ if (@sizeOf(T) == 16) "{%[low], %[high]};" else "%[low];"
        :
        : [address] "l" (reflect.addressIn(.global, ptr)),
          [low] "l" (@as(u64, @truncate(bits))),
          [high] "l" (@as(u64, @truncate(bits >> 64))),
        : .{ .memory = true });
}

inline fn width(comptime Pointer: type) []const u8 {
    const T = Pointee(Pointer);
    if (@typeInfo(T) == .array and (@typeInfo(Pointer).pointer.attrs.@"align" orelse @alignOf(T)) < @sizeOf(T))
        @compileError("a cache hint needs an array that is aligned to its size; give '" ++ @typeName(Pointer) ++ "' 'align(" ++ reflect.decimal(@sizeOf(T)) ++ ")'");
    return switch (small.bitCount(T)) {
        8, 16, 32, 64 => |bits| ".b" ++ reflect.decimal(bits),
        128 => ".v2.b64",
        else => @compileError("a cache hint needs a number or a vector of 8, 16, 32, 64 or 128 bits, found '" ++ @typeName(T) ++ "'"),
    };
}
