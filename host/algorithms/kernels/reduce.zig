//! Sums and extremes of the built-in numbers.

const cuda = @import("zcuda_kernel");
const instances = @import("lib/instances.zig");
const operator = @import("../zig/operator.zig");
const reduce = @import("../zig/reduce.zig");

fn Reduce(comptime T: type, comptime op: operator.Named) type {
    return reduce.Reduce(T, operator.named(T, op));
}

comptime {
    cuda.instantiate("reduce", Reduce, instances.numbersWith(operator.Named));
    cuda.instantiate("find", reduce.Find, instances.numbersWith(reduce.Extreme));
}
