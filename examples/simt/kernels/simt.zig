//! Three demonstrations of SIMT execution. In each, some threads write shared memory, and then one prints it.

const cuda = @import("zcuda_kernel");

var written: [4]u32 addrspace(.shared) = undefined;

/// In a full warp, only the four lanes selected by `mask` write their lane numbers.
export fn laneMask(mask: u32) callconv(.kernel) void {
    const lane = cuda.threadIdx().x;
    if (mask >> @intCast(lane) & 1 != 0) written[lane] = lane;
    report("lanes under a mask");
}

/// Four lanes diverge twice, and each writes from its own branch.
export fn nestedDivergence() callconv(.kernel) void {
    const lane = cuda.threadIdx().x;
    if (lane < 2) {
        if (lane < 1) write(lane, 10) else write(lane, 11);
    } else {
        if (lane < 3) write(lane, 12) else write(lane, 13);
    }
    report("nested divergence");
}

/// The first lane of each of four warps writes the warp's number, and all but the first warp exit.
export fn fourWarps() callconv(.kernel) void {
    const warp = cuda.threadIdx().x / cuda.warpSize;
    if (cuda.threadIdx().x % cuda.warpSize == 0) written[warp] = warp;
    cuda.__syncthreads();
    if (warp != 0) return;
    report("four warps");
}

/// `comptime` makes a separate function for each value. Otherwise the compiler would turn the branches into arithmetic.
noinline fn write(lane: u32, comptime value: u32) void {
    written[lane] = value;
}

fn report(title: [*:0]const u8) void {
    cuda.__syncthreads();
    if (cuda.threadIdx().x == 0) cuda.debug.printf("%s: %u %u %u %u\n", .{ title, written[0], written[1], written[2], written[3] });
}
