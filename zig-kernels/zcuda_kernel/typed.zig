//! Gives a generic function fixed parameter types, as CUDA's names have. Without them, `@bitCast(x)` or a literal could
//! not be an argument.

const target = @import("target.zig");

/// `generic`, called with the parameters of `Signature`.
pub fn typed(comptime generic: anytype, comptime Signature: type) Inline(Signature) {
    const P = @typeInfo(Signature).@"fn".param_types;
    const Result = @typeInfo(Signature).@"fn".return_type.?;
    const forms = struct {
        inline fn one(a: P[0].?) Result {
            target.spareQuota();
            return generic(a);
        }

        inline fn two(a: P[0].?, b: P[1].?) Result {
            target.spareQuota();
            return generic(a, b);
        }

        inline fn three(a: P[0].?, b: P[1].?, c: P[2].?) Result {
            target.spareQuota();
            return generic(a, b, c);
        }

        inline fn four(a: P[0].?, b: P[1].?, c: P[2].?, d: P[3].?) Result {
            target.spareQuota();
            return generic(a, b, c, d);
        }
    };
    return @field(forms, ([_][]const u8{ "one", "two", "three", "four" })[P.len - 1]);
}

fn Inline(comptime Signature: type) type {
    const info = @typeInfo(Signature).@"fn";
    var params: [info.param_types.len]type = undefined;
    for (&params, info.param_types) |*param, T| param.* = T.?;
    return @Fn(&params, &@splat(.{}), info.return_type.?, .{ .@"callconv" = .@"inline" });
}
