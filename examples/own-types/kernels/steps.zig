//! A recurrence as a scan. Each step is an affine map `x ↦ factor * x + offset`, and composing two steps gives another.

const algorithms = @import("algorithms");

pub const Step = extern struct { factor: u32, offset: u32 };

fn then(first: Step, second: Step) Step {
    return .{ .factor = first.factor *% second.factor, .offset = first.offset *% second.factor +% second.offset };
}

fn isEven(step: Step) bool {
    return step.offset % 2 == 0;
}

const in_a_row: algorithms.Operator(Step) = .{ .join = then, .identity = .{ .factor = 1, .offset = 0 } };

comptime {
    @export(&algorithms.Reduce(Step, in_a_row).kernel, .{ .name = "compose" });
    @export(&algorithms.InclusiveScan(Step, in_a_row).kernel, .{ .name = "after" });
    @export(&algorithms.ExclusiveScan(Step, in_a_row).kernel, .{ .name = "before" });
    @export(&algorithms.Select(Step, isEven).kernel, .{ .name = "keepEven" });
}
