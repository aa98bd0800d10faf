const cuda = @import("zcuda_kernel");

const side = 32;
const rows_at_once = 8;

/// The extra column puts the elements of a column in different banks.
var tile: [side][side + 1]f32 addrspace(.shared) = undefined;

/// Transposes a matrix of any size, a tile to a block of 32 × 8 threads.
/// @launch_bounds 256
export fn transpose(noalias in: [*]const f32, noalias out: [*]f32, rows: u32, columns: u32) callconv(.kernel) void {
    const thread = cuda.threadIdx();
    const left, const top = .{ cuda.blockIdx().x * side, cuda.blockIdx().y * side };
    inline for (0..side / rows_at_once) |step| {
        const y = thread.y + @as(u32, step) * rows_at_once;
        if (top + y < rows and left + thread.x < columns) tile[y][thread.x] = in[(top + y) * columns + left + thread.x];
    }
    cuda.__syncthreads();
    inline for (0..side / rows_at_once) |step| {
        const y = thread.y + @as(u32, step) * rows_at_once;
        if (left + y < columns and top + thread.x < rows) out[(left + y) * rows + top + thread.x] = tile[thread.x][y];
    }
}
