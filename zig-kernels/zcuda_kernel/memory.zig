//! Loads and stores with a cache hint.
//!
//! Each takes a pointer into global memory, to an integer or float of 8, 16, 32 or 64 bits.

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

// Both accesses travel in a 64-bit register whatever their width, which PTX allows and ptxas
// narrows: one constraint then serves every type.

inline fn load(comptime hint: []const u8, ptr: anytype) Pointee(@TypeOf(ptr)) {
    const T = Pointee(@TypeOf(ptr));
    const wide = asm volatile ("ld.global." ++ hint ++ width(T) ++ " %[value], [%[address]];"
        : [value] "=l" (-> u64),
        : [address] "l" (globalAddress(ptr)),
        : .{ .memory = true });
    return @bitCast(@as(Bits(T), @truncate(wide)));
}

inline fn store(comptime hint: []const u8, ptr: anytype, value: Pointee(@TypeOf(ptr))) void {
    if (@typeInfo(@TypeOf(ptr)).pointer.attrs.@"const")
        @compileError("cannot store through '" ++ @typeName(@TypeOf(ptr)) ++ "'; remove its 'const'");
    const T = @TypeOf(value);
    asm volatile ("st.global." ++ hint ++ width(T) ++ " [%[address]], %[value];"
        :
        : [address] "l" (globalAddress(ptr)),
          [value] "l" (@as(u64, @as(Bits(T), @bitCast(value)))),
        : .{ .memory = true });
}

inline fn globalAddress(ptr: anytype) usize {
    if (@typeInfo(@TypeOf(ptr)).pointer.attrs.@"addrspace" == .global) return @intFromPtr(ptr);
    const global: *addrspace(.global) const volatile anyopaque = @ptrCast(@addrSpaceCast(ptr));
    return @intFromPtr(global);
}

fn Pointee(comptime Pointer: type) type {
    const info = @typeInfo(Pointer);
    if (info != .pointer or info.pointer.size == .slice)
        @compileError("expected a pointer such as '&x[i]', found '" ++ @typeName(Pointer) ++ "'");
    return info.pointer.child;
}

fn Bits(comptime T: type) type {
    return @Int(.unsigned, @bitSizeOf(T));
}

inline fn width(comptime T: type) []const u8 {
    const is_number = @typeInfo(T) == .int or @typeInfo(T) == .float;
    return switch (if (is_number) @bitSizeOf(T) else 0) {
        8 => ".b8",
        16 => ".b16",
        32 => ".b32",
        64 => ".b64",
        else => @compileError("a cache hint needs an integer or float of 8, 16, 32 or 64 bits, found '" ++ @typeName(T) ++ "'"),
    };
}
