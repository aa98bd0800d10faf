pub const squares = [_]u32{ 0, 1, 4, 9 };
