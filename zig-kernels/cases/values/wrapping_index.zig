// LLVM moves the 2 out of the index, where the sum no longer wraps.
// needs: wrapping_indices
// in: 127
// want: 0 7
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    const step = @as(*const i8, @ptrCast(in)).*;
    const middle = out + 128;
    middle[@bitCast(@as(isize, step +% 2))] = 7;
}
