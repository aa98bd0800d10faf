// Constant memory can be copied, compared, searched and pointed to like any other.
// in: 2 9 0
// want: 30 1 2 10 1
const std = @import("std");
const table: [4]u32 addrspace(.constant) = .{ 10, 20, 30, 40 };
noinline fn find(i: u64) ?@TypeOf(&table[i]) {
    return if (i < table.len) &table[i] else null;
}
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    var copy: [4]u32 = @splat(0);
    @memcpy(copy[0 .. in[0] + 1], table[0 .. in[0] + 1]);
    const part: []const u32 = @addrSpaceCast(table[0 .. in[0] + 1]);
    const none: ?*const u32 = @addrSpaceCast(find(in[1]));
    out[0] = copy[in[0]];
    out[1] = @intFromBool(std.mem.eql(u32, part, copy[0..part.len]));
    out[2] = std.mem.findScalar(u32, part, 30).?;
    out[3] = if (find(in[2])) |first| first.* else 0;
    out[4] = @intFromBool(none == null);
}
