// A comment in inline PTX is no instruction.
// in: 0 1 2 3
// want: 4
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[0] = asm ("add.u64 %[r], %[x], 1; /* old way; redux.sync is newer */"
        : [r] "=l" (-> u64),
        : [x] "l" (in[3]),
    );
}
