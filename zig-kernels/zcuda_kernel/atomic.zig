//! Atomic operations in global or shared memory, on integers and floats of 32 and 64 bits, and on `f16`, `Bf16` and
//! their pairs. A 16-bit atomic needs sm_70. Where the GPU has no instruction for an operation, a loop of `atomicCAS`
//! performs it.
//!
//! Each operation returns the old value. As in CUDA, atomics are relaxed: they do not order other memory accesses. For
//! that, add a fence, or use `@atomicRmw` with an ordering. `atomicAdd` is `atomic.device.add`, and `atomic.block` and
//! `atomic.system` have the same functions as `atomic.device`.

const half = @import("half.zig");
const operator = @import("operator.zig");
const reflect = @import("reflect.zig");
const small = @import("small.zig");
const target = @import("target.zig");
const Pointee = reflect.Pointee;

/// Operations that are atomic among the threads of one block: `atomic.block.add(ptr, 1)` is CUDA's `atomicAdd_block`.
pub const block = Scoped(.cta);
/// Operations that are atomic among all threads of this GPU, the host and other GPUs.
pub const system = Scoped(.sys);
/// Operations that are atomic among the threads of one GPU.
pub const device = Scoped(.gpu);

fn Scoped(comptime scope: enum { cta, gpu, sys }) type {
    return struct {
        /// Adds `value` to `ptr.*`, and returns the old value. Integers wrap.
        pub inline fn add(ptr: anytype, value: Pointee(@TypeOf(ptr))) @TypeOf(value) {
            if (isHalf(@TypeOf(value))) return addHalves(ptr, value);
            return modify(.Add, "add", if (reflect.isFloat(@TypeOf(value))) "f" else "u", ptr, value);
        }

        /// Subtracts `value` from `ptr.*`, and returns the old value. Integers wrap.
        pub inline fn sub(ptr: anytype, value: Pointee(@TypeOf(ptr))) @TypeOf(value) {
            const T = @TypeOf(value);
            if (isHalf(T)) return add(ptr, small.fromBits(T, small.toBits(value) ^ if (@sizeOf(T) == 2) 0x8000 else 0x8000_8000));
            return add(ptr, if (reflect.isFloat(T)) -value else 0 -% value);
        }

        /// Stores the smaller of `value` and the old value, and returns the old value.
        pub inline fn min(ptr: anytype, value: Pointee(@TypeOf(ptr))) @TypeOf(value) {
            return keep(.Min, "min", ptr, value);
        }

        /// Stores the larger of `value` and the old value, and returns the old value.
        pub inline fn max(ptr: anytype, value: Pointee(@TypeOf(ptr))) @TypeOf(value) {
            return keep(.Max, "max", ptr, value);
        }

        /// Stores `value`, and returns the old value.
        pub inline fn exchange(ptr: anytype, value: Pointee(@TypeOf(ptr))) @TypeOf(value) {
            if (isHalf(@TypeOf(value))) return if (@sizeOf(@TypeOf(value)) == 2) loop(null, ptr, value) else instruction("exch", "b32", ptr, value, null);
            return modify(.Xchg, "exch", "b", ptr, value);
        }

        /// Stores `old & value`, and returns the old value.
        pub inline fn bitAnd(ptr: anytype, value: Pointee(@TypeOf(ptr))) @TypeOf(value) {
            return modify(.And, "and", "b", ptr, value);
        }

        /// Stores `old | value`, and returns the old value.
        pub inline fn bitOr(ptr: anytype, value: Pointee(@TypeOf(ptr))) @TypeOf(value) {
            return modify(.Or, "or", "b", ptr, value);
        }

        /// Stores `old ^ value`, and returns the old value.
        pub inline fn bitXor(ptr: anytype, value: Pointee(@TypeOf(ptr))) @TypeOf(value) {
            return modify(.Xor, "xor", "b", ptr, value);
        }

        /// Adds 1 to a `u32`, or stores 0 if the old value is `limit` or more. Returns the old value.
        pub inline fn increment(ptr: anytype, limit: u32) Pointee(@TypeOf(ptr)) {
            return instruction("inc", "u32", ptr, limit, null);
        }

        /// Subtracts 1 from a `u32`, or stores `limit` if the old value is 0 or above `limit`. Returns the old value.
        pub inline fn decrement(ptr: anytype, limit: u32) Pointee(@TypeOf(ptr)) {
            return instruction("dec", "u32", ptr, limit, null);
        }

        /// Stores `value` if the old value has the same bits as `expected`. Returns the old value.
        pub inline fn compareAndSwap(ptr: anytype, expected: Pointee(@TypeOf(ptr)), value: @TypeOf(expected)) @TypeOf(value) {
            return instruction("cas", "b" ++ reflect.decimal(8 * @sizeOf(@TypeOf(value))), ptr, expected, value);
        }

        inline fn keep(comptime builtin: Builtin, comptime name: []const u8, ptr: anytype, value: anytype) @TypeOf(value) {
            const T = @TypeOf(value);
            if (reflect.isFloat(T) or isHalf(T)) return if (builtin == .Min) loop(.min, ptr, value) else loop(.max, ptr, value);
            return modify(builtin, name, if (reflect.isSigned(T)) "s" else "u", ptr, value);
        }

        inline fn addHalves(ptr: anytype, value: anytype) @TypeOf(value) {
            const T = @TypeOf(value);
            if (target.is_deterministic) @compileError("an atomic addition of floats is not allowed with 'float = \"deterministic\"'; use 'cuda.grid.sum' on 'f32'");
            if (!target.SM.atLeast(if (small.isWrapped(T)) .sm_90 else .sm_60)) return loop(.add, ptr, value);
            return instruction("add", "noftz." ++ (if (small.isWrapped(T)) "bf16" else "f16") ++ if (@sizeOf(T) == 4) "x2" else "", ptr, value, null);
        }

        /// A compare-and-swap loop that combines the old value with `value` by `op`, or replaces it if `op` is null.
        inline fn loop(comptime op: anytype, ptr: anytype, value: anytype) @TypeOf(value) {
            // Any first guess will do, since a failed compare-and-swap returns the actual value.
            var guess = value;
            while (true) {
                const found = compareAndSwap(ptr, guess, if (@TypeOf(op) == @TypeOf(null)) value else operator.apply(op, guess, value));
                if (small.toBits(found) == small.toBits(guess)) return found;
                guess = found;
            }
        }

        /// Prefers `@atomicRmw`, for which LLVM infers the address space. That has only device scope, so other scopes
        /// use inline PTX.
        inline fn modify(comptime builtin: Builtin, comptime name: []const u8, comptime kind: []const u8, ptr: anytype, value: anytype) @TypeOf(value) {
            check(@TypeOf(ptr), @TypeOf(value));
            if (@typeInfo(@TypeOf(value)) != .int and kind[0] == 'b' and builtin != .Xchg) @compileError("'" ++ name ++ "' needs an integer");
            if (target.is_gpu and scope != .gpu) return instruction(name, kind ++ reflect.decimal(@bitSizeOf(@TypeOf(value))), ptr, value, null);
            return @atomicRmw(@TypeOf(value), if (@typeInfo(@TypeOf(ptr)).pointer.size == .one) ptr else &ptr[0], builtin, value, .monotonic);
        }

        inline fn instruction(comptime name: []const u8, comptime ptx_type: []const u8, ptr: anytype, first: anytype, second: ?@TypeOf(first)) @TypeOf(first) {
            const T = @TypeOf(first);
            target.requireGpu();
            check(@TypeOf(ptr), T);
            // Before sm_60 there are no scopes, and an atomic is among the threads of one GPU.
            const start = if (scope == .gpu and !target.SM.atLeast(.sm_60)) "atom." else "atom." ++ @tagName(scope) ++ ".";
            const text = start ++ name ++ "." ++ ptx_type ++ " %[old], [%[address]], %[first]" ++ if (name[0] == 'c') ", %[second];" else ";";
            const address = reflect.addressIn(.generic, ptr);
            const operands = .{ small.toBits(first), small.toBits(second orelse first) };
            if (@sizeOf(T) == 2) return small.fromBits(T, asm volatile (text
                : [old] "=h" (-> u16),
                : [address] "l" (address),
                  [first] "h" (operands[0]),
                  [second] "h" (operands[1]),
                : .{ .memory = true }));
            if (@sizeOf(T) == 4) return small.fromBits(T, asm volatile (text
                : [old] "=r" (-> u32),
                : [address] "l" (address),
                  [first] "r" (operands[0]),
                  [second] "r" (operands[1]),
                : .{ .memory = true }));
            return @bitCast(asm volatile (text
                : [old] "=l" (-> u64),
                : [address] "l" (address),
                  [first] "l" (operands[0]),
                  [second] "l" (operands[1]),
                : .{ .memory = true }));
        }
    };
}

const Builtin = @import("std").lang.AtomicRmwOp;

inline fn isHalf(comptime T: type) bool {
    return T == f16 or T == half.Half2 or T == half.Bf16 or T == half.Bf16x2;
}

inline fn check(comptime Pointer: type, comptime T: type) void {
    target.spareQuota();
    reflect.requireWritable(Pointer);
    if (Pointee(Pointer) != T) @compileError("this atomic needs a pointer to '" ++ @typeName(T) ++ "', found '" ++ @typeName(Pointer) ++ "'");
    if (isHalf(T)) return if (@sizeOf(T) == 2) target.require(.sm_70, "an atomic of 16 bits");
    if (small.isFloat(T)) @compileError("no GPU has atomics on 8-bit floats; accumulate the result in 'f32' or 'f16'");
    if ((@typeInfo(T) != .int and !reflect.isFloat(T)) or (@bitSizeOf(T) != 32 and @bitSizeOf(T) != 64))
        @compileError("an atomic needs an integer or a float of 32 or 64 bits, found '" ++ @typeName(T) ++ "'; '@atomicRmw' takes narrower types");
}
