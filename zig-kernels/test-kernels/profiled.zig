//! Kernels whose counts are known.

const cuda = @import("zcuda_kernel");

fn Transpose(comptime row: u32) type {
    return struct {
        /// @block 32, 8
        /// @grid side / 32, side / 32
        pub fn kernel(from: [*]const f32, to: [*]f32, side: u32) callconv(.kernel) void {
            const tile = cuda.shared_mem.SharedArray(f32, 32 * row).ptr();
            const thread, const corner = .{ cuda.threadIdx(), cuda.blockIdx() };
            inline for (0..4) |part| {
                const y = thread.y + 8 * @as(u32, part);
                tile[y * row + thread.x] = from[(corner.y * 32 + y) * side + corner.x * 32 + thread.x];
            }
            cuda.__syncthreads();
            inline for (0..4) |part| {
                const y = thread.y + 8 * @as(u32, part);
                to[(corner.x * 32 + y) * side + corner.y * 32 + thread.x] = tile[thread.x * row + y];
            }
        }
    };
}

fn Add(comptime fields: u32) type {
    return struct {
        /// @block 256
        /// @grid from.len / fields / 256
        pub fn kernel(from: []const f64, to: []f64) callconv(.kernel) void {
            const first = cuda.types.globalThreadIdx() * fields;
            inline for (0..fields) |field| to[first + field] = from[first + field] + 1.5;
        }
    };
}

comptime {
    cuda.instantiate("transpose", Transpose, .{ 32, 33 });
    cuda.instantiate("add", Add, .{ 1, 3 });
}

/// Only the first of each four lanes works.
export fn wasteful(x: [*]u32, total: *u32) callconv(.kernel) void {
    const i = cuda.threadIdx().x;
    if (i % 4 != 0) return;
    var table: [32]u32 = undefined;
    for (&table, 0..) |*entry, index| entry.* = x[index];
    _ = cuda.atomicAdd(total, table[x[i] % 32]);
}

/// The library's `sin` is a function of its own.
export fn twoCalls(x: [*]f64) callconv(.kernel) void {
    const i = cuda.threadIdx().x;
    const first = @sin(x[i]);
    const second = if (i < 32) @sin(x[i + 64]) else 0;
    x[i] = first + second;
}

var table_in_memory: [32]f32 = @splat(1);
var halves: [64]f16 addrspace(.shared) = undefined;
var left: [16]f32 addrspace(.shared) = undefined;
var right: [16]f32 addrspace(.shared) = undefined;

/// Nothing here wastes anything on a card, though the emulator gives each variable its least alignment.
export fn tidy(x: [*]f32) callconv(.kernel) void {
    const i = cuda.threadIdx().x;
    table_in_memory[i] += x[i];
    const half: *addrspace(.shared) volatile f16 = &halves[2 * i + i / 16];
    const side: *addrspace(.shared) volatile f32 = &(if (i < 16) &left else &right)[i % 16];
    half.* = 1;
    side.* = 1;
    x[i] = table_in_memory[i];
}

/// The first branch parts the lanes more often, but the second leaves them idle for longer.
export fn twoBranches(x: [*]volatile u32, view: cuda.ViewMut(u32, 1), rounds: u32) callconv(.kernel) void {
    const i = cuda.threadIdx().x;
    var seen: [64]u32 = undefined;
    for (seen[0..8], 0..) |*entry, round| {
        entry.* = i;
        if (i != round) x[i] = 1;
    }
    if (i == 0) {
        for (0..rounds) |_| x[0] += 1;
    }
    if (i < view.shape[0]) view.at(i).* = seen[rounds / 200];
}
