//! Uses every part of the runtime that launchers can call.

const options = @import("build_options");
const shapes = @import("shapes");

export var calls: u32 = 0;

/// @safe
/// @launch_bounds 1
/// @requires out.len > index + 1 - 1 and grid.x == 1 and shared_bytes == 0
/// @requires bias == null or bias.len == 1
export fn apply(step: shapes.Step, index: u3, bias: ?[]const f32, out: []f32) callconv(.kernel) void {
    const amount = if (step.flags.negate) -step.amount else step.amount;
    const digit = @embedFile("digit.txt")[0] - '0';
    out[index] = amount * options.scale + options.offset + digit + if (bias) |values| values[0] else 0;
    calls +%= 1;
}
