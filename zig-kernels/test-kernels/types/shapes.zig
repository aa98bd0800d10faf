//! Every kind of type that a launcher takes.

/// How hard to try.
pub const Mode = enum(u8) {
    /// As fast as can be.
    fast = 1,
    exactAndSlow = 7,
};

pub const Flags = packed struct {
    visible: bool = true,
    /// From -4 to 3.
    depth: i3 = -2,
    mode: Mode,
    scale: f16 = 1.5,
};

/// Zig puts the fields in its own order.
pub const Body = struct {
    alive: bool,
    /// Three lanes take the room of four.
    position: @Vector(3, f32) = .{ 1, 2, 3 },
    id: u128 = 1 << 100,
    kind: enum { dust, star } = .star,
    flags: Flags,
    history: [40]i16 = @splat(-1),
    scratch: [2]f64 = undefined,
    nothing: void = {},
    type: u8 = 3,
};

pub const Spaced = extern struct { first: u8, second: u16 align(32) };

pub fn Pair(comptime T: type) type {
    return extern struct { left: T, right: T };
}

pub const Node = struct { value: u32, next: ?*const Node = null, extra: []const u32 };

/// @safe
/// @requires grid.x == 1 and block.x == 1
export fn age(body: Body, out: *Body) callconv(.kernel) void {
    out.* = body;
    out.alive = !body.alive;
    out.position *= @splat(2);
    out.id +%= 1;
    out.flags.depth -%= 1;
    out.flags.mode = if (body.kind == .star) .exactAndSlow else .fast;
}

export fn spoil(modes: *Pair(Mode), truth: *bool) callconv(.kernel) void {
    @as(*[2]u8, @ptrCast(modes)).* = .{ 200, 7 };
    @as(*u8, @ptrCast(truth)).* = 200;
}

export fn sum(list: Node, spaced: Spaced, total: *u32) callconv(.kernel) void {
    total.* = spaced.first + spaced.second;
    var node: ?*const Node = &list;
    while (node) |current| : (node = current.next) {
        total.* += current.value;
        for (current.extra) |value| total.* += value;
    }
}
