//! Built with `float = "ieee"`.

export fn multiplyAdd(a: f32, b: f32, c: f32, out: *f32) callconv(.kernel) void {
    out.* = a * b + c;
}
