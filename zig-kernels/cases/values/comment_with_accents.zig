// ptxas takes only ASCII, even in a comment.
// in: 3
// want: 4
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[0] = asm ("add.u64 %[r], %[x], 1; // größer → 大"
        : [r] "=l" (-> u64),
        : [x] "l" (in[0]),
    );
}
