//! Selects elements of any type by flags.

const cuda = @import("zcuda_kernel");
const elements = @import("lib/elements.zig");
const Board = @import("../zig/board.zig").Board;
const ScratchWord = @import("../zig/board.zig").ScratchWord;
const tiles = @import("../zig/tiles.zig");

const rounds = 16;
const Share = @import("../zig/select.zig").Share(rounds);

const threads = tiles.threads;
const tile = rounds * threads;
const words = Board(usize).words;

/// Elements have `size` bytes, and `kept` has room for `room` of them. `scratch` must be unspoilt.
/// @block threads
/// @grid max(1, divCeil(flags.len, tile))
/// @requires x.len == flags.len * size and kept.len == room * size and size > 0
/// @requires scratch.len > words * grid.x
export fn select(x: [*]const u8, size: u32, flags: []const u8, kept: [*]u8, room: usize, count: *usize, scratch: []ScratchWord) callconv(.kernel) void {
    const share = Share.take(flags.len, scratch) orelse return;
    var bytes: [rounds]u8 = @splat(0);
    if (share.has(rounds - 1)) {
        inline for (&bytes, 0..) |*byte, round| byte.* = flags[share.index(round)];
    } else inline for (&bytes, 0..) |*byte, round| {
        if (share.has(round)) byte.* = flags[share.index(round)];
    }
    var is_kept: [rounds]bool = undefined;
    inline for (&is_kept, bytes) |*flag, byte| flag.* = byte != 0;

    var places = share.places(is_kept, count);
    const free: u32 = @min(rounds * cuda.warpSize, room -| places.first);
    inline for (&places.offsets, is_kept) |*offset, flag| offset.* = if (flag) offset.* else free;

    const from, const to = .{ x + share.first * size, kept + places.first * size };
    switch (elements.Kind.of(size, x, kept)) {
        .other => inline for (places.offsets, 0..) |offset, round| {
            if (offset < free) elements.copy(to + @as(usize, offset) * size, from + round * cuda.warpSize * size, size);
        },
        inline else => |kind| move(kind.Word(), @ptrCast(@alignCast(from)), @ptrCast(@alignCast(to)), places.offsets, free),
    }
}

/// Moves each element whose offset is below `free`. All loads come first, so that they overlap.
inline fn move(comptime Word: type, from: [*]const Word, to: [*]Word, offsets: [rounds]u32, free: u32) void {
    var values: [rounds]Word = undefined;
    inline for (&values, offsets, 0..) |*value, offset, round| {
        if (offset < free) value.* = from[round * cuda.warpSize];
    }
    inline for (values, offsets) |value, offset| {
        if (offset < free) to[offset] = value;
    }
}
