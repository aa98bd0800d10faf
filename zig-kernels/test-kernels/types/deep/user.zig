//! Takes the types of other files, and has names that collide in Rust's case.

const std = @import("std");
const shapes = @import("../shapes.zig");
const tables = @import("tables");

const Module = struct { aB: u8, a_b: u8, order: std.math.Order, unit: tables.Unit };

const Mode = enum(u8) { on = 1 };
const Setting = packed struct { mode: Mode, level: u8 };
const Tricky = struct { Mode: Mode, mode: u8 align(16), setting: Setting align(16) = .{ .mode = undefined, .level = 1 } };

export fn tricky(_: Tricky) callconv(.kernel) void {}

/// @safe
/// @requires grid.x == 1 and block.x == 1
export fn copyBody(from: *const shapes.Body, to: *shapes.Body) callconv(.kernel) void {
    to.* = from.*;
}

/// @safe
/// @requires grid.x == 1 and block.x == 1
export fn copy_body(module: Module, out: *[3]u8) callconv(.kernel) void {
    out.* = .{ module.aB, module.a_b, @intFromBool(module.order == .lt and module.unit == .feet) };
}
