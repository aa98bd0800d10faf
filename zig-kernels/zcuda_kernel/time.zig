//! The multiprocessor's cycle counter.

extern fn @"llvm.nvvm.read.ptx.sreg.clock"() u32;
extern fn @"llvm.nvvm.read.ptx.sreg.clock64"() u64;

/// The low 32 bits of the cycle counter.
pub inline fn clock() u32 {
    return @"llvm.nvvm.read.ptx.sreg.clock"();
}

/// The cycle counter.
pub inline fn clock64() u64 {
    return @"llvm.nvvm.read.ptx.sreg.clock64"();
}
