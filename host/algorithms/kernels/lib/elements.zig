//! Moves elements of any Rust type, of which a kernel knows only the size.

pub const Kind = enum {
    u8,
    u16,
    u32,
    u64,
    /// It takes several loads, and so goes through `copy`.
    other,

    pub inline fn of(size: u32, from: [*]const u8, to: [*]const u8) Kind {
        if ((@intFromPtr(from) | @intFromPtr(to)) & (size - 1) != 0) return .other;
        return switch (size) {
            1 => .u8,
            2 => .u16,
            4 => .u32,
            8 => .u64,
            else => .other,
        };
    }

    pub fn Word(comptime kind: Kind) type {
        return @Int(.unsigned, @as(u16, 8) << @backingInt(kind));
    }
};

pub noinline fn copy(to: [*]u8, from: [*]const u8, size: u32) void {
    if ((@intFromPtr(from) | @intFromPtr(to) | size) % 4 != 0) return @memcpy(to[0..size], from);
    const words: [*]u32 = @ptrCast(@alignCast(to));
    @memcpy(words[0 .. size / 4], @as([*]const u32, @ptrCast(@alignCast(from))));
}
