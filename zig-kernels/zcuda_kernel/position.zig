//! A thread's position in its block and grid.

const intrinsic = @import("target.zig").intrinsic;

/// An index or a size along the three axes.
pub const Dim3 = extern struct {
    /// The index or size along the x axis.
    x: u32,
    /// The index or size along the y axis.
    y: u32,
    /// The index or size along the z axis.
    z: u32,
};

/// The number of threads in a warp.
pub const warpSize: u32 = 32;

/// The mask that names every lane of a warp.
pub const FULL_MASK: u32 = 0xffff_ffff;

/// This thread's index in its block.
pub inline fn threadIdx() Dim3 {
    return axes("tid");
}

/// This block's index in the grid.
pub inline fn blockIdx() Dim3 {
    return axes("ctaid");
}

/// The size of a block, in threads.
pub inline fn blockDim() Dim3 {
    return axes("ntid");
}

/// The size of the grid, in blocks.
pub inline fn gridDim() Dim3 {
    return axes("nctaid");
}

/// This thread's index in its warp.
pub inline fn __lane_id() u32 {
    return register("laneid");
}

inline fn axes(comptime name: []const u8) Dim3 {
    return .{ .x = register(name ++ ".x"), .y = register(name ++ ".y"), .z = register(name ++ ".z") };
}

inline fn register(comptime name: []const u8) u32 {
    return intrinsic("nvvm.read.ptx.sreg." ++ name, u32, .{});
}
