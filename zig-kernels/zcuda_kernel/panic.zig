//! The panic handler of every kernel: it prints the message with the thread and the block, and traps.
//!
//! Zig's default handler formats its message, which costs thousands of instructions. Here a safety check costs a
//! comparison and a branch, and all checks share one function that prints.

const position = @import("position.zig");

extern fn vprintf(format: [*:0]const u8, values: *const anyopaque) i32;

const place = "panic in thread (%u, %u, %u) of block (%u, %u, %u): ";

noinline fn report(format: [*:0]const u8, first: u64, second: u64) noreturn {
    @branchHint(.cold);
    const Values = extern struct { thread: position.Dim3, block: position.Dim3, first: u64, second: u64 };
    _ = vprintf(format, &Values{ .thread = position.threadIdx(), .block = position.blockIdx(), .first = first, .second = second });
    @trap();
}

inline fn fail(comptime format: []const u8, first: u64, second: u64) noreturn {
    report(place ++ format ++ "\n", first, second);
}

fn saying(comptime message: []const u8) fn () noreturn {
    return struct {
        fn handler() noreturn {
            fail(message, 0, 0);
        }
    }.handler;
}

pub noinline fn call(message: []const u8, _: ?usize) noreturn {
    @setRuntimeSafety(false);
    // A GPU's `printf` takes only null-terminated strings.
    var text: [256]u8 = undefined;
    const len = @min(message.len, text.len - 1);
    for (0..len) |index| text[index] = message[index];
    text[len] = 0;
    fail("%s", @intFromPtr(&text), 0);
}

pub fn outOfBounds(index: usize, len: usize) noreturn {
    fail("index out of bounds: index %llu, len %llu", index, len);
}

pub fn startGreaterThanEnd(start: usize, end: usize) noreturn {
    fail("start index %llu is larger than end index %llu", start, end);
}

pub fn sliceCastLenRemainder(len: usize) noreturn {
    fail("slice length %llu does not divide exactly into elements of the new type", len, 0);
}

pub fn sentinelMismatch(expected: anytype, _: @TypeOf(expected)) noreturn {
    fail("sentinel mismatch", 0, 0);
}

pub fn inactiveUnionField(active: anytype, _: @TypeOf(active)) noreturn {
    fail("access of an inactive union field", 0, 0);
}

pub fn unwrapError(code: anyerror) noreturn {
    fail("attempt to unwrap error: %s", @intFromPtr(@errorName(code).ptr), 0);
}

pub fn unexpectedErrorCode(code: anyerror) noreturn {
    fail("unexpected error: %s", @intFromPtr(@errorName(code).ptr), 0);
}

pub const reachedUnreachable = saying("reached unreachable code");
pub const unwrapNull = saying("attempt to use null value");
pub const castToNull = saying("cast causes pointer to be null");
pub const incorrectAlignment = saying("incorrect alignment");
pub const invalidErrorCode = saying("invalid error code");
pub const integerOutOfBounds = saying("integer does not fit in destination type");
pub const integerOverflow = saying("integer overflow");
pub const shlOverflow = saying("left shift overflowed bits");
pub const shrOverflow = saying("right shift overflowed bits");
pub const divideByZero = saying("division by zero");
pub const exactDivisionRemainder = saying("exact division produced remainder");
pub const integerPartOutOfBounds = saying("integer part of floating point value out of bounds");
pub const corruptSwitch = saying("switch on corrupt value");
pub const shiftRhsTooBig = saying("shift amount is greater than the type size");
pub const invalidEnumValue = saying("invalid enum value");
pub const forLenMismatch = saying("for loop over objects with non-equal lengths");
pub const copyLenMismatch = saying("source and destination have non-equal lengths");
pub const memcpyAlias = saying("@memcpy arguments alias");
pub const noreturnReturned = saying("'noreturn' function returned");
pub const loadUninstantiableType = saying("attempt to load uninstantiable type");
