//! Queries and checks on types, for the generic functions.

pub fn Bits(comptime T: type) type {
    return @Int(.unsigned, @bitSizeOf(T));
}

pub inline fn isFloat(comptime T: type) bool {
    return @typeInfo(T) == .float;
}

pub inline fn isSigned(comptime T: type) bool {
    return @typeInfo(T) == .int and @typeInfo(T).int.signedness == .signed;
}

/// PTX's name for a number type, such as `s32`.
pub inline fn ptxName(comptime T: type) []const u8 {
    return (if (isFloat(T)) "f" else if (isSigned(T)) "s" else "u") ++ decimal(@bitSizeOf(T));
}

pub inline fn decimal(comptime number: comptime_int) []const u8 {
    return (if (number < 10) "" else decimal(number / 10)) ++ [_]u8{'0' + number % 10};
}

pub fn Pointee(comptime Pointer: type) type {
    const info = @typeInfo(Pointer);
    if (info != .pointer or info.pointer.size == .slice)
        @compileError("expected a pointer such as '&x[i]', found '" ++ @typeName(Pointer) ++ "'");
    return info.pointer.child;
}

pub inline fn requireWritable(comptime Pointer: type) void {
    if (@typeInfo(Pointer) != .pointer) _ = Pointee(Pointer);
    if (@typeInfo(Pointer).pointer.attrs.@"const")
        @compileError("cannot store through '" ++ @typeName(Pointer) ++ "'; remove its 'const'");
}

/// The address of what `ptr` points to within `space`, where it must lie.
pub inline fn addressIn(comptime space: @import("std").lang.AddressSpace, ptr: anytype) usize {
    _ = Pointee(@TypeOf(ptr));
    if ((@typeInfo(@TypeOf(ptr)).pointer.attrs.@"addrspace" orelse .generic) == space) return @intFromPtr(ptr);
    const cast: *addrspace(space) const volatile anyopaque = @ptrCast(@addrSpaceCast(ptr));
    return @intFromPtr(cast);
}

/// Shared memory is small enough for 32-bit addresses, which take half the registers.
pub inline fn sharedAddress(ptr: anytype) u32 {
    return @truncate(addressIn(.shared, ptr));
}
