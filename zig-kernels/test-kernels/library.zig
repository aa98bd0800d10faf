//! The parts of `zcuda_kernel` that the `intrinsics` example leaves out.

const cuda = @import("zcuda_kernel");

/// Each thread writes its index, its block's, and both sizes.
export fn positions(out: [*][4][3]u32) callconv(.kernel) void {
    const slot = linear(cuda.blockIdx(), cuda.gridDim()) * volume(cuda.blockDim()) + linear(cuda.threadIdx(), cuda.blockDim());
    for (&out[slot], [_]cuda.Dim3{ cuda.threadIdx(), cuda.blockIdx(), cuda.blockDim(), cuda.gridDim() }) |*axes, dim| {
        axes.* = .{ dim.x, dim.y, dim.z };
    }
}

fn linear(index: cuda.Dim3, size: cuda.Dim3) u32 {
    return (index.z * size.y + index.y) * size.x + index.x;
}

fn volume(size: cuda.Dim3) u32 {
    return size.x * size.y * size.z;
}

/// Copies element 0 of each buffer, negated, to element 1.
export fn hintedWidths(a: [*]i8, b: [*]f16, c: *addrspace(.global) [2]i32, d: [*]f64) callconv(.kernel) void {
    cuda.__stwb(a + 1, -cuda.__ldca(a));
    cuda.__stcg(&b[1], -cuda.__ldcs(&b[0]));
    cuda.__stcs(&c[1], -cuda.__ldcg(&c[0]));
    cuda.__stcg(&d[1], -cuda.__ldcs(&d[0]));
}

export fn conversions(floats: [*]const f32, out: [*][6]u32) callconv(.kernel) void {
    const x = floats[cuda.threadIdx().x];
    out[cuda.threadIdx().x] = .{
        @bitCast(cuda.__float2int_rz(x)),
        cuda.__float2uint_rn(x),
        @bitCast(cuda.__float_as_int(x)),
        @bitCast(cuda.__uint2float_rn(@bitCast(x))),
        @bitCast(-cuda.__int_as_float(@bitCast(x))),
        @bitCast(-cuda.__uint_as_float(@bitCast(x))),
    };
}

var mailbox: [cuda.warpSize]u64 addrspace(.shared) = undefined;

/// Odd and even lanes part, and then each reads what its neighbour wrote meanwhile.
export fn warpExchange(out: [*]u64) callconv(.kernel) void {
    const lane = cuda.threadIdx().x;
    const start = cuda.clock64();
    if (lane % 2 == 0) {
        mailbox[lane] = 100 + lane;
        cuda.__syncwarp(cuda.FULL_MASK);
        out[lane] = mailbox[lane + 1];
    } else {
        mailbox[lane] = 200 + out[lane];
        cuda.__syncwarp(cuda.FULL_MASK);
        out[lane] = mailbox[lane - 1] * @intFromBool(cuda.clock64() > start);
    }
}
