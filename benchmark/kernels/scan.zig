const cuda = @import("zcuda_kernel");

const threads = 256;
const Four = @Vector(4, u32);

var carried: u32 addrspace(.shared) = undefined;

/// The running sums of each row, a block to a row. `width` counts groups of four, and is a multiple of 256.
/// @launch_bounds 256
export fn scan(noalias x: [*]const Four, noalias sums: [*]Four, width: u32) callconv(.kernel) void {
    const thread = cuda.threadIdx().x;
    const row = @as(usize, cuda.blockIdx().x) * width;
    var carry: u32 = 0;
    var start: u32 = 0;
    while (start < width) : (start += threads) {
        var own = x[row + start + thread];
        inline for (1..4) |k| own[k] +%= own[k - 1];
        const through = carry +% cuda.block.inclusiveScan(.add, own[3]);
        sums[row + start + thread] = own +% @as(Four, @splat(through -% own[3]));
        if (thread == threads - 1) carried = through;
        cuda.__syncthreads();
        carry = carried;
    }
}
