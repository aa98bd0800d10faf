//! `cp.async`, with an ordinary synchronous copy as the fallback before sm_80.

const reflect = @import("reflect.zig");
const target = @import("target.zig");

const is_native = target.SM.atLeast(.sm_80);

pub inline fn start(destination: anytype, source: anytype, comptime bytes: u32) void {
    if (bytes != 4 and bytes != 8 and bytes != 16) @compileError("'memcpy_async' copies 4, 8 or 16 bytes; call it in a loop for more");
    target.requireGpu();
    reflect.requireWritable(@TypeOf(destination));
    if (!is_native) {
        const Words = @Vector(bytes / 4, u32);
        const to: *align(bytes) addrspace(.shared) Words = @ptrFromInt(reflect.addressIn(.shared, destination));
        const from: *align(bytes) addrspace(.global) const Words = @ptrFromInt(reflect.addressIn(.global, source));
        to.* = from.*;
        return;
    }
    // Only a 16-byte copy can bypass the L1 cache (`.cg`). CUDA makes the same choice.
    asm volatile ("cp.async." ++ (if (bytes == 16) "cg" else "ca") ++ ".shared.global [%[to]], [%[from]], " ++ reflect.decimal(bytes) ++ ";"
        :
        : [to] "r" (reflect.sharedAddress(destination)),
          [from] "l" (reflect.addressIn(.global, source)),
        : .{ .memory = true });
}

pub inline fn commit() void {
    control("commit_group");
}

pub inline fn wait(comptime n: u32) void {
    control("wait_group " ++ reflect.decimal(n));
}

pub inline fn waitForAll() void {
    control("wait_all");
}

inline fn control(comptime action: []const u8) void {
    if (is_native) asm volatile ("cp.async." ++ action ++ ";" ::: .{ .memory = true });
}
