//! Where a thread stands in its block and grid.

extern fn @"llvm.nvvm.read.ptx.sreg.nctaid.x"() u32;
extern fn @"llvm.nvvm.read.ptx.sreg.nctaid.y"() u32;
extern fn @"llvm.nvvm.read.ptx.sreg.nctaid.z"() u32;

/// An index or a size along the three axes.
pub const Dim3 = extern struct { x: u32, y: u32, z: u32 };

/// The number of threads in a warp.
pub const warpSize: u32 = 32;

/// The mask that names every lane of a warp.
pub const FULL_MASK: u32 = 0xffff_ffff;

/// This thread's index in its block.
pub inline fn threadIdx() Dim3 {
    return .{ .x = @workItemId(0), .y = @workItemId(1), .z = @workItemId(2) };
}

/// This block's index in the grid.
pub inline fn blockIdx() Dim3 {
    return .{ .x = @workGroupId(0), .y = @workGroupId(1), .z = @workGroupId(2) };
}

/// The size of a block, in threads.
pub inline fn blockDim() Dim3 {
    return .{ .x = @workGroupSize(0), .y = @workGroupSize(1), .z = @workGroupSize(2) };
}

/// The size of the grid, in blocks.
pub inline fn gridDim() Dim3 {
    return .{
        .x = @"llvm.nvvm.read.ptx.sreg.nctaid.x"(),
        .y = @"llvm.nvvm.read.ptx.sreg.nctaid.y"(),
        .z = @"llvm.nvvm.read.ptx.sreg.nctaid.z"(),
    };
}
