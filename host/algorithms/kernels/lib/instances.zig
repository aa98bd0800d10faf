//! The types that the crate has kernels for.

const numbers = [_]type{ i32, u32, i64, u64, f32, f64 };

/// Each number with each tag of an enum.
pub fn numbersWith(comptime Tag: type) [numbers.len * @typeInfo(Tag).@"enum".field_names.len]struct { type, Tag } {
    const names = @typeInfo(Tag).@"enum".field_names;
    var pairs: [numbers.len * names.len]struct { type, Tag } = undefined;
    for (&pairs, 0..) |*pair, index| pair.* = .{ numbers[index / names.len], @field(Tag, names[index % names.len]) };
    return pairs;
}
