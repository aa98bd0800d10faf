//! Declares no kernel of its own, so it gets no module.

pub fn Fill(comptime T: type) type {
    return struct {
        /// Sets every element to `value`.
        pub fn kernel(out: []T, value: T) callconv(.kernel) void {
            if (@workItemId(0) < out.len) out[@workItemId(0)] = value;
        }
    };
}

pub fn exportFill(comptime T: type) void {
    @export(&Fill(T).kernel, .{ .name = "fill_" ++ @typeName(T) });
}
