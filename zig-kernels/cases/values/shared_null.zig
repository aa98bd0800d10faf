// A pointer to the first shared variable is not null, and a null one stays null in a cast.
// needs: null_casts
// in: 0 41
// want: 1 41 1
var slots: [8]u32 addrspace(.shared) = undefined;
noinline fn find(i: u64) ?*addrspace(.shared) u32 {
    return if (i < slots.len) &slots[i] else null;
}
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    slots[in[0]] = @truncate(in[1]);
    if (find(in[0])) |p| out[0..2].* = .{ 1, p.* };
    const none: ?*u32 = @addrSpaceCast(find(in[1]));
    out[2] = @intFromBool(none == null);
}
