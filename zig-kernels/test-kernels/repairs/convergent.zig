//! In each kernel, plain Zig copies or sinks the operation in the middle into the branches.

extern fn @"llvm.nvvm.barrier0"() void;

var tile: [64]f32 addrspace(.shared) = undefined;

/// Reverses the first `n` floats of `x` into `y`.
export fn barrierInAssembly(x: [*]const f32, y: [*]f32, n: u32) callconv(.kernel) void {
    const i = @workItemId(0);
    if (i < n) tile[i] = x[i];
    asm volatile ("bar.sync 0;" ::: .{ .memory = true });
    if (i < n) y[i] = tile[n - 1 - i];
}

/// Reverses the first `n` floats of `x` into `y`.
export fn barrierInFunction(x: [*]const f32, y: [*]f32, n: u32) callconv(.kernel) void {
    const i = @workItemId(0);
    if (i < n) tile[i] = x[i];
    sync();
    if (i < n) y[i] = tile[n - 1 - i];
}

fn sync() void {
    @"llvm.nvvm.barrier0"();
}

/// Each of the first `n` lanes stores the value of the lane above it.
export fn shuffleInAssembly(x: [*]const u32, y: [*]u32, n: u32) callconv(.kernel) void {
    const i = @workItemId(0);
    const value = if (i < n) x[i] else 0;
    const above = asm ("shfl.sync.down.b32 %[above], %[value], 1, 31, -1;"
        : [above] "=r" (-> u32),
        : [value] "r" (value),
    );
    if (i < n) y[i] = above;
}
