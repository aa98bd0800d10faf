//! Checks the format of a `printf` against its values, at compile time.

const decimal = @import("reflect.zig").decimal;
const half = @import("half.zig");
const small = @import("small.zig");

/// CUDA's limit.
const most_values = 32;

/// What CUDA's `printf` is given.
pub const Plan = struct {
    /// The format, with a specifier repeated for each element of an array.
    format: [:0]const u8,
    /// For each value, the type that it (or each of its elements) is passed as.
    slots: []const type,
    /// The number of scalars that are passed, counting each element of an array.
    len: usize,
};

pub fn plan(comptime format: []const u8, comptime values: []const type) Plan {
    @setEvalBranchQuota(1000 + 100 * format.len);
    var result: Plan = .{ .format = "", .slots = &.{}, .len = 0 };
    for (values) |T| result.len += scalarCount(T);
    if (result.len > most_values) @compileError("printf takes at most 32 values, and each element of an array counts as one; split the call");
    var copied = 0;
    var count = 0;
    var at = 0;
    while (at < format.len) : (at += 1) {
        if (format[at] != '%') continue;
        const start = at;
        at += 1;
        at = after(format, at, "-+ #0", format.len);
        at = afterNumber(format, at);
        if (after(format, at, ".", 1) > at) at = afterNumber(format, at + 1);
        at = @max(after(format, at, "h", 1), after(format, at, "l", 2));
        if (at == format.len) @compileError("the format ends within '" ++ format[start..] ++ "'; write '%%' for a percent sign");
        const conversion = format[start .. at + 1];
        if (format[at] == '%' and conversion.len == 2) continue;
        // A `*` takes a width or a precision before the value itself.
        for (conversion, 1..) |character, length| {
            if (character != '*' and length != conversion.len) continue;
            if (count == values.len) @compileError("printf has no value for '" ++ conversion ++ "'; it was given " ++ decimal(values.len));
            const T = values[count];
            if (elementCount(T) != null and has(conversion, '*')) @compileError("'" ++ conversion ++ "' cannot print an array; write its width as a number");
            result.slots = result.slots ++ .{slot(if (character == '*') "%d" else conversion, Scalar(T))};
            count += 1;
        }
        result.format = result.format ++ format[copied..start] ++ repeated(conversion, values[count - 1]) ++ "";
        copied = at + 1;
    }
    if (count < values.len) @compileError("printf was given " ++ decimal(values.len) ++ " values, but its format takes " ++ decimal(count));
    result.format = result.format ++ format[copied..] ++ "";
    return result;
}

/// `null` unless `T` is an array, a vector or a pair.
pub inline fn elementCount(comptime T: type) ?usize {
    return switch (@typeInfo(T)) {
        inline .array, .vector => |list| list.len,
        else => if (T == half.Bf16x2) 2 else null,
    };
}

pub fn Element(comptime List: type) type {
    return switch (@typeInfo(List)) {
        inline .array, .vector => |list| list.child,
        else => half.Bf16,
    };
}

fn Scalar(comptime T: type) type {
    return if (elementCount(T) != null) Scalar(Element(T)) else if (small.isFloat(T)) f32 else T;
}

pub fn scalarCount(comptime T: type) usize {
    return if (elementCount(T)) |len| len * scalarCount(Element(T)) else 1;
}

/// `{ %f, %f }` for an array of two.
fn repeated(comptime conversion: []const u8, comptime T: type) []const u8 {
    var text: []const u8 = "{";
    for (0..elementCount(T) orelse return conversion) |index| text = text ++ (if (index == 0) " " else ", ") ++ repeated(conversion, Element(T));
    return text ++ " }";
}

/// The index after skipping at most `most` characters that are among `characters`.
fn after(comptime format: []const u8, comptime start: usize, comptime characters: []const u8, comptime most: usize) usize {
    var end = start;
    while (end < @min(format.len, start + most) and has(characters, format[end])) end += 1;
    return end;
}

fn afterNumber(comptime format: []const u8, comptime start: usize) usize {
    return @max(after(format, start, "*", 1), after(format, start, "0123456789", format.len));
}

fn slot(comptime conversion: []const u8, comptime T: type) type {
    const info = @typeInfo(T);
    const is_long = has(conversion, 'l');
    const letter = conversion[conversion.len - 1];
    const Slot, const fits = switch (if (is_long and has("csp", letter)) 0 else letter) {
        'c', 'd', 'i', 'o', 'u', 'x', 'X' => .{ if (is_long) u64 else u32, switch (info) {
            .int => |int| int.bits <= 64 and (int.bits > 32) == is_long,
            else => info == .comptime_int or info == .bool,
        } },
        'a', 'A', 'e', 'E', 'f', 'F', 'g', 'G' => .{ f64, info == .comptime_float or info == .comptime_int or (info == .float and info.float.bits <= 64) },
        's' => .{ usize, isString(T) },
        'p' => .{ usize, info == .pointer },
        else => @compileError("CUDA's printf has no '" ++ conversion ++ "'; " ++ advice(T)),
    };
    if (!fits) @compileError("'" ++ conversion ++ "' cannot print '" ++ @typeName(T) ++ "'; " ++ advice(T));
    return Slot;
}

fn advice(comptime T: type) []const u8 {
    return switch (@typeInfo(T)) {
        .bool, .comptime_int => "use '%d'",
        .int => |int| if (int.bits > 64) "print it as 64-bit parts" else "use '%" ++ (if (int.bits > 32) "ll" else "") ++ if (int.signedness == .signed) "d'" else "u'",
        .float, .comptime_float => "use '%f'",
        .pointer => if (isString(T)) "use '%s'" else "use '%p', since '%s' needs bytes that end in 0",
        else => "printf takes numbers, booleans, pointers and arrays of those",
    };
}

fn isString(comptime T: type) bool {
    if (@typeInfo(T) != .pointer) return false;
    const pointer = @typeInfo(T).pointer;
    if (pointer.size != .one) return pointer.child == u8 and (pointer.size == .c or pointer.sentinel() == 0);
    const child = @typeInfo(pointer.child);
    return child == .array and child.array.child == u8 and child.array.sentinel() == 0;
}

fn has(comptime text: []const u8, comptime wanted: u8) bool {
    for (text) |character| if (character == wanted) return true;
    return false;
}
