//! Kernels with directives.

const cuda = @import("zcuda_kernel");

fn index() u32 {
    return cuda.blockIdx().x * cuda.blockDim().x + cuda.threadIdx().x;
}

/// @safe
/// @requires x.len >= n and y.len >= n
export fn saxpy(a: f32, x: [*]const f32, y: [*]f32, n: u32) callconv(.kernel) void {
    if (index() < n) y[index()] += a * x[index()];
}

/// @safe
/// @requires bias == null or bias.len >= y.len
export fn addBias(bias: ?[*]const f32, y: []f32) callconv(.kernel) void {
    if (index() < y.len) y[index()] += if (bias) |values| values[index()] else 1;
}

/// Numbers the cells of a grid.
/// @see that this line is prose.
/// @safe
/// @launch_bounds 128, 2
/// @requires grid.y * block.y >= height
export fn number(
    /// @requires cells.len == width * height
    cells: [*]u32,
    width: u32,
    height: u32,
) callconv(.kernel) void {
    const y = cuda.blockIdx().y * cuda.blockDim().y + cuda.threadIdx().y;
    if (index() < width and y < height) cells[@as(usize, y) * width + index()] = y *% 100 +% index();
}

/// @requires a * b > -1 and (c / d == 2 or c % d == 1) and shared_bytes <= 0x10
export fn arithmetic(ran: *bool, a: u128, b: u64, c: i32, d: i8) callconv(.kernel) void {
    _ = .{ a, b, c, d };
    ran.* = true;
}

/// @safe
export fn narrow(out: *[2]i64, color: u24, step: i3) callconv(.kernel) void {
    if (index() == 0) out.* = .{ color, step };
}

/// @safe
export fn aligned(values: []align(16) f32, count: *usize) callconv(.kernel) void {
    if (index() == 0) count.* = values.len;
}
