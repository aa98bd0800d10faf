const generic = @import("helpers/generic.zig");

comptime {
    @export(&generic.Fill(u8).kernel, .{ .name = "fill_u8" });
    generic.exportFill(f64);
}

/// `user.zig` has a kernel of the same name.
export fn answer(out: *[6]u32) callconv(.kernel) void {
    out[0] = base;
}

pub const base = 40;
