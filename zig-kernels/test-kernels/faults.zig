//! Kernels that go out of bounds when `index` is too large.

const cuda = @import("zcuda_kernel");

export fn global(values: [*]f32, index: u32) callconv(.kernel) void {
    values[cuda.blockIdx().x * index + cuda.threadIdx().x] = 1;
}

var tile: [8]u32 addrspace(.shared) = undefined;

export fn shared(out: *u32, index: u32) callconv(.kernel) void {
    tile[index] = index;
    cuda.__syncthreads();
    out.* = tile[7];
}

export fn local(out: *u32, index: u32) callconv(.kernel) void {
    var digits: [4]u32 = .{ 1, 2, 3, 4 };
    digits[out.* & 3] = 0;
    out.* = digits[index];
}

export fn inLibrary(values: [*]f32, index: u32) callconv(.kernel) void {
    values[0] = cuda.__ldcg(&values[index]);
}
