//! The digits by which keys are sorted.

/// The values that a digit can have.
pub const bins = 256;

/// What a key is XORed with, so that its bits are in order as an unsigned number. It depends on the key's top bit.
pub const Order = extern struct {
    if_clear: u64,
    if_set: u64,

    fn apply(order: Order, key: anytype) @TypeOf(key) {
        const is_set = key >> (@bitSizeOf(@TypeOf(key)) - 1) == 1;
        return key ^ if (is_set) @as(@TypeOf(key), @truncate(order.if_set)) else @as(@TypeOf(key), @truncate(order.if_clear));
    }

    /// A key of one byte has a second digit of 0, so that the number of passes is even.
    pub fn digit(order: Order, key: anytype, pass: u32) u32 {
        const wide: if (@TypeOf(key) == u64) u64 else u32 = order.apply(key);
        return @as(u32, @truncate(wide >> @intCast(8 * pass))) % bins;
    }

    /// The key that no other comes after.
    pub fn last(order: Order, comptime Key: type) Key {
        const candidate: Key = @truncate(~order.if_clear);
        return if (~order.apply(candidate) == 0) candidate else @truncate(~order.if_set);
    }
};
