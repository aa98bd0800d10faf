// A word in a string is none of LLVM's.
// in: 3
// want: 116
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[0] = "no thread_local here"[in[0]];
}
