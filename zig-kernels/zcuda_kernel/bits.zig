//! Operations on the bytes of a word.

extern fn @"llvm.nvvm.prmt"(low: u32, high: u32, selector: u32) u32;
extern fn @"llvm.nvvm.idp4a.u.u"(a: u32, b: u32, c: u32) u32;
extern fn @"llvm.nvvm.idp4a.s.s"(a: i32, b: i32, c: i32) i32;

/// Picks four of the eight bytes of `x` (bytes 0 to 3) and `y` (4 to 7). The low three bits of
/// nibble `n` of `selector` choose byte `n` of the result.
pub inline fn __byte_perm(x: u32, y: u32, selector: u32) u32 {
    // PTX gives each nibble's fourth bit a meaning; CUDA ignores it.
    return @"llvm.nvvm.prmt"(x, y, selector & 0x7777);
}

/// `c` plus the dot product of the four unsigned bytes of `a` and `b`, wrapping.
pub inline fn __dp4a(a: u32, b: u32, c: u32) u32 {
    return @"llvm.nvvm.idp4a.u.u"(a, b, c);
}

/// `c` plus the dot product of the four signed bytes of `a` and `b`, wrapping.
pub inline fn __dp4a_s32(a: i32, b: i32, c: i32) i32 {
    return @"llvm.nvvm.idp4a.s.s"(a, b, c);
}
