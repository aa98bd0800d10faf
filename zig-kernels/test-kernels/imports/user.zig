const instances = @import("../imports/instances.zig");
const options = @import("build_options");
const tables = @import("tables");

/// Writes something from each kind of import.
export fn answer(out: *[6]u32) callconv(.kernel) void {
    const word = @embedFile("helpers/" ++ "word.txt");
    out.* = .{
        instances.base + 2,
        tables.squares[out[1]],
        word[out[2]],
        options.offset * options.scale,
        options.label.len,
        @intFromBool(options.flags[0]),
    };
}
