pub const Mode = enum(u8) { add, subtract };
pub const Flags = packed struct(u8) { negate: bool, shift: u3, rest: u4 = 0 };
pub const Step = extern struct { mode: Mode, flags: Flags, enabled: bool, amount: f32 align(16) };
