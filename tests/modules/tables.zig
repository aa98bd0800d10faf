pub const squares = [_]u32{ 0, 1, 4, 9 };

pub const Unit = enum { metres, feet };
