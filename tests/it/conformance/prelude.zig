fn fromWord(comptime T: type, word: u64) T {
    return @bitCast(@as(@Int(.unsigned, @bitSizeOf(T)), @truncate(word)));
}

fn toWord(x: anytype) u64 {
    return @as(@Int(.unsigned, @bitSizeOf(@TypeOf(x))), @bitCast(x));
}

/// One word from what an atomic returned and what it left.
fn both(old: anytype, cell: *volatile @TypeOf(old)) u64 {
    const new = cell.*;
    return toWord(old) *% 3 +% if (new != new) 0 else toWord(new);
}

/// Maps `x -> scale * x + shift`, one after the other. That does not commute.
const Affine = extern struct { scale: u32, shift: u32 };

fn compose(first: Affine, second: Affine) Affine {
    return .{ .scale = second.scale *% first.scale, .shift = second.scale *% first.shift +% second.shift };
}

fn affine(word: u64) Affine {
    return .{ .scale = @truncate(word | 1), .shift = @truncate(word >> 32) };
}

fn affineWord(map: Affine) u64 {
    return (@as(u64, map.shift) << 32) | map.scale;
}
