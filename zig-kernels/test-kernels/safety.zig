//! Built with `optimize = "safe"`.

export fn increment(values: []u8, index: u32) callconv(.kernel) void {
    values[index] += 1;
}
