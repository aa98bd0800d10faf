// LLVM reads a value of 128 bytes only when it is stored, by when a swap has overwritten it.
// needs: large_values
// in: 1 2
// want: 2 1
const Row = @Vector(16, u64);
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[32], out[48] = in[0..2].*;
    swap(@ptrCast(out + 32), @ptrCast(out + 48));
    out[0], out[1] = .{ out[32], out[48] };
}
noinline fn swap(a: *align(8) Row, b: *align(8) Row) void {
    const first = a.*;
    a.* = b.*;
    b.* = first;
}
