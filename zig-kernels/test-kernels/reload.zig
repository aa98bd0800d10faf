//! A kernel that is edited while it runs.

const cuda = @import("zcuda_kernel");

const edition = 1;

export var launches: u32 = 0;
export const scale: u32 addrspace(.constant) = 1;

/// @safe
/// @requires grid.x == 1 and block.x == 1
export fn step(out: *u32) callconv(.kernel) void {
    // On a card, launches then queue up faster than they end.
    cuda.__nanosleep(100_000);
    out.* = scale *% edition;
    _ = @atomicRmw(u32, &launches, .Add, 1, .monotonic);
}
