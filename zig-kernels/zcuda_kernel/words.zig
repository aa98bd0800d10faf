//! The routines that a long `@memcpy`, `@memmove` or `@memset` compiles to: a loop over words, and a loop over the
//! remaining bytes.

const AddressSpace = @import("std").lang.AddressSpace;

/// Both pointers are aligned to `alignment` bytes.
pub fn Copy(comptime alignment: usize, comptime to_space: AddressSpace, comptime from_space: AddressSpace) type {
    const To = [*]addrspace(to_space) u8;
    const From = [*]addrspace(from_space) const u8;
    return struct {
        pub fn memcpy(to: To, from: From, len: usize) callconv(.nvptx_device) void {
            write(alignment, to, from, len, @intFromPtr(to) | @intFromPtr(from), false);
        }

        pub fn memmove(to: To, from: From, len: usize) callconv(.nvptx_device) void {
            const to_address = comparable(to, from_space);
            const from_address = comparable(from, to_space);
            write(alignment, to, from, len, to_address | from_address, to_address > from_address);
        }
    };
}

pub fn Fill(comptime alignment: usize, comptime space: AddressSpace) type {
    return struct {
        pub fn memset(to: [*]addrspace(space) u8, byte: u8, len: usize) callconv(.nvptx_device) void {
            write(alignment, to, byte, len, @intFromPtr(to), false);
        }
    };
}

/// Addresses in two spaces can be compared only as generic ones.
inline fn comparable(pointer: anytype, comptime other: AddressSpace) usize {
    if (spaceOf(@TypeOf(pointer)) == other) return @intFromPtr(pointer);
    return @intFromPtr(@as([*]const u8, @addrSpaceCast(pointer)));
}

/// Byte pointers may still be word-aligned at run time, which the low `address_bits` show. A move to a higher address
/// goes `backward` from the end, so it can use words only if its length is a whole number of words.
inline fn write(comptime alignment: usize, to: anytype, source: anytype, len: usize, address_bits: usize, backward: bool) void {
    const size: usize = if (alignment == 1) 4 else alignment;
    const misalignment = if (alignment == 1) address_bits & (size - 1) else 0;
    const rounded = len & ~(size - 1);
    const bytes_first = if (backward) len -% rounded else 0;
    const whole = if (misalignment | bytes_first == 0) rounded else 0;
    loop(if (size == 16) @Vector(4, u32) else @Int(.unsigned, 8 * size), to, source, 0, whole, len, backward);
    loop(u8, to, source, whole, len, len, backward);
}

inline fn loop(comptime Word: type, to: anytype, source: anytype, start: usize, end: usize, len: usize, backward: bool) void {
    var done = start;
    while (done < end) {
        const next = done + @sizeOf(Word);
        const offset = if (backward) len -% next else done;
        const value = read(Word, source, offset);
        @as(*addrspace(spaceOf(@TypeOf(to))) Word, @ptrCast(@alignCast(to + offset))).* = value;
        done = next;
    }
}

/// `source` is a pointer, or the byte to fill with.
inline fn read(comptime Word: type, source: anytype, offset: usize) Word {
    if (@TypeOf(source) != u8) return @as(*addrspace(spaceOf(@TypeOf(source))) const Word, @ptrCast(@alignCast(source + offset))).*;
    if (@typeInfo(Word) == .vector) return @splat(read(u32, source, offset));
    return @as(Word, source) *% (~@as(Word, 0) / 255);
}

inline fn spaceOf(comptime Pointer: type) AddressSpace {
    return @typeInfo(Pointer).pointer.attrs.@"addrspace" orelse .generic;
}
