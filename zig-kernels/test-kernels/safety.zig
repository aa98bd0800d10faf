//! Built with `optimize = "safe"`.

export fn increment(values: []u8, index: u32) callconv(.kernel) void {
    if (@workItemId(0) != 3 or @workGroupId(0) != 1) return;
    values[index] += 1;
    values[index] += 1;
    if (values[index] == 9) @panic("nine, of all numbers");
}

var tile: [8]u8 addrspace(.shared) = undefined;

export fn stage(values: []u8, len: u32) callconv(.kernel) void {
    @memcpy(tile[0..len], values);
    values[0] = tile[1];
}
