const Complex = @import("std").math.Complex(f32);

export fn multiplyAdd(a: f32, b: f32, c: f32, out: *f32) callconv(.kernel) void {
    out.* = a * b + c;
}

/// `a * b + c * one`, worked out by the standard library.
export fn inLibrary(a: f32, b: f32, c: f32, one: f32, out: *f32) callconv(.kernel) void {
    out.* = Complex.init(b, c).mul(.init(one, a)).im;
}
