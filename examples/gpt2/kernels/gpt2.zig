//! The layers of GPT-2. Each stores `f32`, `f16` or `bf16`, and computes in `f32`.

const cuda = @import("zcuda_kernel");
const attention = @import("layers/attention.zig");
const linear = @import("layers/linear.zig");
const rows = @import("layers/rows.zig");

/// The width of an attention head, in every size of GPT-2.
/// @host
pub const head_size = attention.head_size;

comptime {
    const floats = .{ f32, f16, cuda.half.Bf16 };
    cuda.instantiate("convert", rows.Convert, floats);
    cuda.instantiate("embed", rows.Embed, floats);
    cuda.instantiate("layerNorm", rows.LayerNorm, floats);
    cuda.instantiate("attention", attention.Attention, floats);
    cuda.instantiate("matmul", linear.Matmul, floats);
    cuda.instantiate("matvec", linear.Matvec, floats);
    cuda.instantiate("logits", linear.Logits, floats);
}
