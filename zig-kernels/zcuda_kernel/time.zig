//! Clocks.

const intrinsic = @import("target.zig").intrinsic;

/// The low 32 bits of the multiprocessor's cycle counter.
pub inline fn clock() u32 {
    return intrinsic("nvvm.read.ptx.sreg.clock", u32, .{});
}

/// The multiprocessor's cycle counter.
pub inline fn clock64() u64 {
    return intrinsic("nvvm.read.ptx.sreg.clock64", u64, .{});
}

/// A clock in nanoseconds that the whole GPU shares.
pub inline fn globaltimer() u64 {
    return intrinsic("nvvm.read.ptx.sreg.globaltimer", u64, .{});
}

/// Pauses this thread for at most twice `nanoseconds`, and at most a millisecond.
pub inline fn __nanosleep(nanoseconds: u32) void {
    intrinsic("nvvm.nanosleep", void, .{nanoseconds});
}

/// HIP's name for `clock64`.
pub const __clock = clock64;
/// HIP's name for `clock64`.
pub const __clock64 = clock64;
/// HIP's name for `globaltimer`.
pub const wall_clock64 = globaltimer;
