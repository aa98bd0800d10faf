//! Five textbook kernels, on which the emulator's speed is measured.

const cuda = @import("zcuda_kernel");

fn globalIndex() u32 {
    return cuda.blockIdx().x * cuda.blockDim().x + cuda.threadIdx().x;
}

export fn saxpy(a: f32, x: [*]const f32, y: [*]f32, n: u32) callconv(.kernel) void {
    const i = globalIndex();
    if (i < n) y[i] = a * x[i] + y[i];
}

var partial: [256]f32 addrspace(.shared) = undefined;

/// One element to a thread, and a tree in shared memory.
export fn reduce(values: [*]const f32, sums: [*]f32, n: u32) callconv(.kernel) void {
    const thread = cuda.threadIdx().x;
    partial[thread] = if (globalIndex() < n) values[globalIndex()] else 0;
    var half: u32 = partial.len / 2;
    while (half > 0) : (half /= 2) {
        cuda.__syncthreads();
        if (thread < half) partial[thread] += partial[thread + half];
    }
    if (thread == 0) sums[cuda.blockIdx().x] = partial[0];
}

const tile = 16;
var a_tile: [tile][tile]f32 addrspace(.shared) = undefined;
var b_tile: [tile][tile]f32 addrspace(.shared) = undefined;

/// `n` is a multiple of the tile.
export fn matmul(a: [*]const f32, b: [*]const f32, c: [*]f32, n: u32) callconv(.kernel) void {
    const x = cuda.threadIdx().x;
    const y = cuda.threadIdx().y;
    const column = cuda.blockIdx().x * tile + x;
    const row = cuda.blockIdx().y * tile + y;
    var sum: f32 = 0;
    var start: u32 = 0;
    while (start < n) : (start += tile) {
        a_tile[y][x] = a[row * n + start + x];
        b_tile[y][x] = b[(start + y) * n + column];
        cuda.__syncthreads();
        for (0..tile) |k| sum += a_tile[y][k] * b_tile[k][x];
        cuda.__syncthreads();
    }
    c[row * n + column] = sum;
}

var bins: [256]u32 addrspace(.shared) = undefined;

/// Each block of 256 threads counts in shared memory, and then adds its counts to the total.
export fn histogram(bytes: [*]const u8, counts: [*]u32, n: u32) callconv(.kernel) void {
    const thread = cuda.threadIdx().x;
    bins[thread] = 0;
    cuda.__syncthreads();
    var i = globalIndex();
    while (i < n) : (i += cuda.gridDim().x * cuda.blockDim().x) _ = @atomicRmw(u32, &bins[bytes[i]], .Add, 1, .monotonic);
    cuda.__syncthreads();
    _ = @atomicRmw(u32, &counts[thread], .Add, bins[thread], .monotonic);
}

export fn mandelbrot(escapes: [*]u32, size: u32, limit: u32) callconv(.kernel) void {
    const i = globalIndex();
    if (i >= size * size) return;
    const step = 2.5 / @as(f32, @floatFromInt(size));
    const cx = @as(f32, @floatFromInt(i % size)) * step - 2;
    const cy = @as(f32, @floatFromInt(i / size)) * step - 1.25;
    var x: f32 = 0;
    var y: f32 = 0;
    var count: u32 = 0;
    while (count < limit and x * x + y * y <= 4) : (count += 1) {
        const next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    escapes[i] = count;
}
