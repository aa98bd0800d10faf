//! Every way to declare a variable that the host shares.

const shapes = @import("types/shapes.zig");

/// How often `step` has run.
export var steps: u32 = 40;
export var lastMode: shapes.Mode addrspace(.global) = .fast;
extern const weights: [4]f32 addrspace(.constant);
/// Zig itself would fold the reads of this one.
export const offsets: [4]f32 align(16) addrspace(.constant) = .{ 10, 20, 30, 40 };
extern const unused: bool addrspace(.constant);
const signs: [4]f32 addrspace(.constant) = .{ 1, -1, 1, -1 };

var renamed: i64 = -7;
comptime {
    @export(&renamed, .{ .name = "other_name" });
}

/// @safe
/// @requires grid.x == 1
export fn step(out: *[4]f32, mode: shapes.Mode) callconv(.kernel) void {
    const i = @workItemId(0);
    const table = &signs;
    if (i < 4) out[i] = table[i] * weights[i] + offsets[i] + offsets[0];
    if (i == 0) {
        steps +%= 1;
        lastMode = mode;
    }
}
