// LLVM gives these names to the parameters of a call too.
// needs: call_parameters
// in: 5
// want: 6 8
export var param0: u64 = 1;
export var retval0: u64 = 2;
noinline fn add(to: *volatile u64, amount: u64) u64 {
    to.* += amount;
    return to.*;
}
export fn run(in: [*]const u64, out: [*]u64) callconv(.kernel) void {
    out[0] = add(&param0, in[0]);
    out[1] = add(&retval0, out[0]);
}
