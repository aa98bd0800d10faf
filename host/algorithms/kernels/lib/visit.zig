//! Shares a buffer out among all the threads of a launch, in no order.

const cuda = @import("zcuda_kernel");

/// Calls `each(context, element)` for this thread's elements, which it loads 16 bytes at a time.
pub inline fn visit(comptime T: type, x: []const T, context: anytype, comptime each: anytype) void {
    const width = 16 / @sizeOf(T);
    const thread, const threads = .{ cuda.types.globalThreadIdx(), cuda.types.gridStride() };
    const head = @min(x.len, (0 -% @intFromPtr(x.ptr)) % 16 / @sizeOf(T));
    const groups = (x.len - head) / width;

    var group: usize = thread;
    while (group < groups) : (group += threads) {
        const values: [width]T = cuda.load128(x.ptr + head + group * width);
        inline for (values) |value| each(context, value);
    }
    // What lies before the first whole group, and after the last.
    const index = if (thread < head) thread else thread + groups * width;
    if (index < x.len) each(context, x[index]);
}
