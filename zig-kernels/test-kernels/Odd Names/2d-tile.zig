//! Names and comments that are fine in Zig but not in Rust.
//!
//!     this indented line is not a Rust test;

/// Nor is this:
/// ```
/// const x = @as(u8, 1); */
/// ```
/// - a list item
/// that goes on lazily
export fn match(stream: [*]u32, launch: u32, self: u32, N: u32, n: u32, @"type": u32, foo: u32) callconv(.kernel) void {
    stream[0..6].* = .{ launch, self, N, n, @"type", foo };
}

export fn new(out: *u32) callconv(.kernel) void {
    out.* = 1;
}

export fn fromRGB(out: *u32) callconv(.kernel) void {
    out.* = 2;
}

/// Has no footnote[^1], and never closes this:
/// ```zig
export fn unfinished(_0: u32, @"α": u32, a: *u32) callconv(.kernel) void {
    a.* = _0 + @"α";
}
