//! Float functions that map to one instruction.

extern fn @"llvm.nvvm.saturate.f"(x: f32) f32;

/// Clamps `x` to [0, 1]. NaN gives 0.
pub inline fn __saturatef(x: f32) f32 {
    return @"llvm.nvvm.saturate.f"(x);
}
