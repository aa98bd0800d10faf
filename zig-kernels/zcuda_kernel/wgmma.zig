//! The shapes and types that `wgmma` supports, and the text of its instruction.

const half = @import("half.zig");
const decimal = @import("reflect.zig").decimal;

pub const Options = struct {
    /// Subtracts the product instead of adding it. Only for factors of floats.
    negate: bool = false,
    /// Clamps the `i32` sums instead of letting them wrap. Only for factors of bytes.
    saturate: bool = false,
    /// Treats each `u8` of the factors as eight elements of one bit.
    bits: bool = false,
};

pub fn requireShape(comptime Sum: type, comptime columns: u32) void {
    if (Sum != f32 and Sum != f16 and Sum != i32) @compileError("an accumulator holds 'f32', 'f16' or 'i32', not '" ++ @typeName(Sum) ++ "'");
    if (columns == 0 or columns > 256 or columns % 8 != 0) @compileError("an accumulator has a multiple of 8 columns up to 256, not " ++ decimal(columns));
    if (Sum == i32 and columns > 32 and columns % 16 != 0) @compileError("beyond 32 columns, an accumulator of 'i32' has a multiple of 16, not " ++ decimal(columns));
}

/// The PTX for one step along the depth, with the operands `d`, `a`, `b` and `adds`.
pub fn instruction(comptime Sum: type, comptime columns: u32, comptime A: type, comptime B: type, comptime options: Options) []const u8 {
    requireFactors(columns, A, B);
    const a, const b = .{ nameOf(A.Element, options), nameOf(B.Element, options) };
    const family = familyOf(A.Element);
    if (family != familyOf(B.Element)) @compileError("'wgmma' cannot multiply '" ++ @typeName(A.Element) ++ "' by '" ++ @typeName(B.Element) ++ "'");
    const has_sum = switch (family) {
        .byte => Sum == i32,
        .f16, .fp8 => Sum != i32,
        .bf16, .tf32 => Sum == f32,
    };
    if (!has_sum) @compileError("'wgmma' cannot sum products of '" ++ @typeName(A.Element) ++ "' in '" ++ @typeName(Sum) ++ "'");
    if (options.negate and family == .byte) @compileError("'negate' is only for floats, and these factors are integers");
    if (options.saturate and (family != .byte or options.bits)) @compileError("'saturate' is only for bytes");

    const depth = if (options.bits) 256 else 32 / @sizeOf(A.Element);
    const sum = if (Sum == i32) "s32" else @typeName(Sum);
    var text: []const u8 = "wgmma.mma_async.sync.aligned.m64n" ++ decimal(columns) ++ "k" ++ decimal(depth) ++ "." ++ sum ++ "." ++ a ++ "." ++ b;
    if (options.saturate) text = text ++ ".satfinite";
    if (options.bits) text = text ++ ".and.popc";
    text = text ++ " %[d], %[a], %[b], %[adds]";
    if (family != .byte) text = text ++ if (options.negate) ", -1, 1" else ", 1, 1";
    for (.{ A, B }) |Factor| {
        if (@sizeOf(Factor.Element) == 2 and isDescriptor(Factor)) text = text ++ if (Factor.is_transposed) ", 1" else ", 0";
    }
    return text ++ ";";
}

fn requireFactors(comptime columns: u32, comptime A: type, comptime B: type) void {
    if (@typeInfo(A) != .@"struct" or !@hasDecl(A, "depth")) @compileError("A must be a tile's 'byRows' or 'byColumns', or a 'Fragment', not '" ++ @typeName(A) ++ "'");
    if (!isDescriptor(B)) @compileError("B must be a tile's 'byRows' or 'byColumns', not '" ++ @typeName(B) ++ "'");
    if (A.lines != 64) @compileError("A must have 64 rows, not " ++ decimal(A.lines));
    if (B.lines != columns) @compileError("B has " ++ decimal(B.lines) ++ " columns, but the accumulator has " ++ decimal(columns));
    if (A.depth != B.depth) @compileError("A has a depth of " ++ decimal(A.depth) ++ ", but B has " ++ decimal(B.depth));
}

fn isDescriptor(comptime Factor: type) bool {
    return @typeInfo(Factor) == .@"struct" and @hasDecl(Factor, "is_transposed");
}

/// The types of one family can be mixed.
fn familyOf(comptime T: type) enum { f16, bf16, tf32, fp8, byte } {
    return switch (T) {
        f16 => .f16,
        half.Bf16 => .bf16,
        f32 => .tf32,
        half.F8E4M3, half.F8E5M2 => .fp8,
        i8, u8 => .byte,
        else => @compileError("'wgmma' multiplies 'f16', 'Bf16', 'f32', 'F8E4M3', 'F8E5M2', 'i8' and 'u8', not '" ++ @typeName(T) ++ "'"),
    };
}

fn nameOf(comptime T: type, comptime options: Options) []const u8 {
    if (options.bits) return if (T == u8) "b1" else @compileError("'bits' needs factors of 'u8'");
    return switch (T) {
        half.F8E4M3 => "e4m3",
        half.F8E5M2 => "e5m2",
        i8 => "s8",
        u8 => "u8",
        else => @tagName(familyOf(T)),
    };
}
