//! What the code is being compiled for.

const builtin = @import("builtin");
const root = @import("root");

/// A compute capability. `sm_90a` counts as `sm_90`.
pub const Architecture = enum(u32) {
    /// Compute capability 5.2.
    sm_52 = 52,
    /// Compute capability 6.0.
    sm_60 = 60,
    /// Compute capability 7.0.
    sm_70 = 70,
    /// Compute capability 7.5.
    sm_75 = 75,
    /// Compute capability 8.0.
    sm_80 = 80,
    /// Compute capability 8.6.
    sm_86 = 86,
    /// Compute capability 8.9.
    sm_89 = 89,
    /// Compute capability 9.0.
    sm_90 = 90,
    /// Compute capability 10.0.
    sm_100 = 100,
    /// Compute capability 12.0.
    sm_120 = 120,
    _,

    /// The compute capability as a number: 80 for `sm_80`.
    pub inline fn asInt(architecture: Architecture) u32 {
        return @backingInt(architecture);
    }

    /// Whether `architecture` is `oldest` or newer. `SM.atLeast(.sm_80)` is known at compile time, so an `if` on it
    /// compiles only the chosen branch.
    pub inline fn atLeast(architecture: Architecture, oldest: Architecture) bool {
        return architecture.asInt() >= oldest.asInt();
    }
};

/// The architecture that the file is being built for; `sm_75` on the host.
pub const SM: Architecture = if (!is_gpu) .sm_75 else number: {
    var number: u32 = 0;
    for (builtin.cpu.model.name) |character| switch (character) {
        '0'...'9' => number = 10 * number + character - '0',
        else => {},
    };
    break :number @fromBackingInt(number);
};

/// Whether the file is being built for `sm_90a`, the only architecture with `wgmma`. A kernel can choose its body by this.
pub const has_wgmma = is_gpu and SM == .sm_90 and builtin.cpu.model.name.len == "sm_90a".len;

pub const is_gpu = builtin.cpu.arch == .nvptx64;

/// Whether the build has `float = "deterministic"`. The build declares that in the root file.
pub const is_deterministic = @hasDecl(root, "zigkernel_deterministic") and root.zigkernel_deterministic;

/// False at compile time and on the host, where a pure function must do without the instruction.
pub inline fn onGpu() bool {
    spareQuota();
    return is_gpu and !@inComptime();
}

/// The address space of shared variables.
pub const shared: @import("std").lang.AddressSpace = if (is_gpu) .shared else .generic;

/// Raises the caller's comptime branch quota. Every inline call counts against the default of 1000, which a few of the
/// library's functions would use up.
pub inline fn spareQuota() void {
    @setEvalBranchQuota(1_000_000);
}

pub inline fn requireGpu() void {
    spareQuota();
    if (!is_gpu) @compileError("this function runs only on a GPU; a 'test' block runs on the host, and can call only pure functions, unless you pass '--device'");
}

pub inline fn require(comptime oldest: Architecture, comptime function: []const u8) void {
    if (is_gpu and !SM.atLeast(oldest)) @compileError("'" ++ function ++ "' needs " ++ @tagName(oldest) ++ ", but the file is built for " ++
        builtin.cpu.model.name ++ "; set 'arch' to [\"" ++ @tagName(oldest) ++ "\"] for the package or for this file");
}

pub inline fn requireWgmma(comptime function: []const u8) void {
    requireGpu();
    if (!has_wgmma) @compileError("'" ++ function ++ "' needs sm_90a, but the file is built for " ++ builtin.cpu.model.name ++
        "; set 'arch' to [\"sm_90a\"] for the package or for this file, or put it under 'if (cuda.has_wgmma)'");
}

/// Calls `llvm.NAME`, whose parameters have the types of `arguments`.
pub inline fn intrinsic(comptime name: []const u8, comptime Result: type, arguments: anytype) Result {
    requireGpu();
    const params = @typeInfo(@TypeOf(arguments)).@"struct".field_types;
    const Function = @Fn(params, &@splat(.{}), Result, .{ .@"callconv" = .c });
    return @call(.auto, @extern(*const Function, .{ .name = "llvm." ++ name }), arguments);
}
