//! Kernels that show the shape in which they were launched.

const cuda = @import("zcuda_kernel");

fn report(shape: *[2]cuda.Dim3) void {
    const thread = cuda.threadIdx();
    const block = cuda.blockIdx();
    if (thread.x | thread.y | thread.z | block.x | block.y | block.z == 0) shape.* = .{ cuda.gridDim(), cuda.blockDim() };
}

/// @safe
/// @requires grid.y >= 0 and grid.z >= 0
export fn free(shape: *[2]cuda.Dim3) callconv(.kernel) void {
    report(shape);
}

/// @safe
/// @launch_bounds 96
export fn bounded(shape: *[2]cuda.Dim3) callconv(.kernel) void {
    report(shape);
}

var own: [10 * 1024]u32 addrspace(.shared) = undefined;
extern var dynamic: [0]u32 addrspace(.shared);

/// Passes a value through the last word of 40 KiB of its own shared memory, and of the dynamic part.
/// @safe
/// @requires grid.x == 1 and block.x == 1 and words > 0 and shared_bytes >= 4 * words
export fn spacious(value: *u32, words: u32) callconv(.kernel) void {
    const more: [*]addrspace(.shared) volatile u32 = @ptrCast(&dynamic);
    const some: [*]addrspace(.shared) volatile u32 = &own;
    some[own.len - 1] = value.*;
    more[words - 1] = some[own.len - 1] + 1;
    value.* = more[words - 1];
}
