//! Kernels with comptime parameters, whose instances share one Rust method.

const reflect = @import("reflect.zig");
const target = @import("target.zig");

/// Exports `Fn(…).kernel` for each entry of `list`. An entry is one argument for `Fn`, or a tuple of arguments. Call it
/// in a `comptime` block. In Rust, the instances share one method called `name`, which is generic over the type
/// arguments and takes the other arguments as an enum.
pub inline fn instantiate(comptime name: []const u8, comptime Fn: anytype, comptime list: anytype) void {
    if (!target.is_gpu) return;
    target.spareQuota();
    if (@typeInfo(@TypeOf(Fn)) != .@"fn" or @typeInfo(@TypeOf(Fn)).@"fn".return_type != type)
        @compileError("'instantiate' needs a function that returns a struct with a 'pub fn kernel'");
    if (!isTuple(@TypeOf(list)) and @typeInfo(@TypeOf(list)) != .array)
        @compileError("'instantiate' needs a list, such as '.{ f32, f16 }'");
    if (list.len == 0) @compileError("the list for '" ++ name ++ "' is empty; name at least one instance");

    comptime var symbols: []const []const u8 = &.{};
    inline for (list, 0..) |entry, position| {
        const given = if (isTuple(@TypeOf(entry)) and !isDefaults(Fn, entry)) entry else .{entry};
        const arguments = comptime argumentsFor(name, @TypeOf(Fn), given);
        const Instance = @call(.auto, Fn, arguments);
        requireKernel(name, Instance);
        comptime var parts: []const Part = &.{};
        inline for (arguments, 0..) |argument, index| parts = parts ++ comptime partsOf(index, "", argument);
        const symbol = comptime symbolFor(name, parts, symbols);
        symbols = symbols ++ .{symbol};
        @import("zigkernel_probe").exportInstance(&Instance.kernel, symbol, name, position, parts);
    }
}

/// An argument of an instance, or one field of a struct argument.
const Part = struct { argument: usize, field: []const u8, text: []const u8, Type: ?type };

inline fn isTuple(comptime T: type) bool {
    return @typeInfo(T) == .@"struct" and @typeInfo(T).@"struct".is_tuple;
}

/// Whether `entry` is `.{}` for a struct, and not a tuple of no arguments.
inline fn isDefaults(comptime Fn: anytype, comptime entry: anytype) bool {
    return entry.len == 0 and @typeInfo(@TypeOf(Fn)).@"fn".param_types.len == 1;
}

inline fn requireKernel(comptime name: []const u8, comptime Instance: type) void {
    if (@typeInfo(Instance) != .@"struct" or !@hasDecl(Instance, "kernel"))
        @compileError("the function for '" ++ name ++ "' must return a struct with a 'pub fn kernel'");
    const info = @typeInfo(@TypeOf(Instance.kernel));
    if (info != .@"fn" or info.@"fn".attrs.@"callconv" != .nvptx_kernel)
        @compileError("the 'kernel' of '" ++ name ++ "' needs 'callconv(.kernel)'");
}

fn Arguments(comptime name: []const u8, comptime Function: type, comptime given: anytype) type {
    const params = @typeInfo(Function).@"fn".param_types;
    if (params.len != given.len) @compileError("the function for '" ++ name ++ "' takes " ++ reflect.decimal(params.len) ++
        " arguments, but an entry of the list has " ++ reflect.decimal(given.len) ++ "; write several arguments as a tuple, as in '.{ .{ f32, 64 } }'");
    var types: [params.len]type = undefined;
    for (&types, params, given) |*T, Param, argument| T.* = Param orelse @TypeOf(argument);
    return @Tuple(&types);
}

fn argumentsFor(comptime name: []const u8, comptime Function: type, comptime given: anytype) Arguments(name, Function, given) {
    var arguments: Arguments(name, Function, given) = undefined;
    for (given, 0..) |argument, index| arguments[index] = coerce(@TypeOf(arguments[index]), argument);
    return arguments;
}

/// Converts `value` to `T` field by field, since in a list a literal such as `.{ .rows = 64 }` has an anonymous type.
fn coerce(comptime T: type, comptime value: anytype) T {
    if (@TypeOf(value) == T or @typeInfo(T) != .@"struct" or @typeInfo(@TypeOf(value)) != .@"struct") return value;
    for (@typeInfo(@TypeOf(value)).@"struct".field_names) |field| {
        if (!@hasField(T, field)) @compileError("'" ++ @typeName(T) ++ "' has no field '" ++ field ++ "'");
    }
    const info = @typeInfo(T).@"struct";
    var result: T = undefined;
    for (info.field_names, info.field_types, info.field_attrs) |field, Field, attrs| {
        @field(result, field) = if (@hasField(@TypeOf(value), field))
            coerce(Field, @field(value, field))
        else if (attrs.default_value_ptr) |default|
            @as(*const Field, @ptrCast(@alignCast(default))).*
        else
            @compileError("an entry of the list lacks the field '" ++ field ++ "'");
    }
    return result;
}

fn partsOf(comptime argument: usize, comptime field: []const u8, comptime value: anytype) []const Part {
    if (@typeInfo(@TypeOf(value)) == .@"struct") {
        var parts: []const Part = &.{};
        for (@typeInfo(@TypeOf(value)).@"struct".field_names) |inner| parts = parts ++ partsOf(argument, inner, @field(value, inner));
        return parts;
    }
    const Type = if (@TypeOf(value) == type) value else null;
    return &.{.{ .argument = argument, .field = field, .text = textOf(value), .Type = Type }};
}

fn textOf(comptime value: anytype) []const u8 {
    return switch (@typeInfo(@TypeOf(value))) {
        .type => withoutFolders(@typeName(value)),
        .@"enum", .enum_literal => @tagName(value),
        .float, .comptime_float => printed(value) ++ if (value == @trunc(value) and @abs(value) < 1e15) ".0" else "",
        .pointer => |pointer| switch (@typeInfo(pointer.child)) {
            .@"fn" => textOf(value.*),
            .array => |array| if (array.child == u8) value else printed(value),
            else => if (pointer.size == .slice and pointer.child == u8) value else printed(value),
        },
        .@"fn" => between(printed(value), '\'', '\''),
        else => printed(value),
    };
}

fn printed(comptime value: anytype) []const u8 {
    return between(@typeName(Holder(value)), '(', ')');
}

fn Holder(comptime value: anytype) type {
    return struct {
        const held = value;
    };
}

/// From the first `open` to the last `close`.
fn between(comptime text: []const u8, comptime open: u8, comptime close: u8) []const u8 {
    var start, var end = .{ 0, text.len };
    while (start < end and text[start] != open) start += 1;
    while (end > start and text[end - 1] != close) end -= 1;
    return if (start + 1 < end) text[start + 1 .. end - 1] else text;
}

/// `Pair(Bf16)` for `src.types.Pair(half.Bf16)`.
fn withoutFolders(comptime name: []const u8) []const u8 {
    var result: []const u8 = "";
    var word = 0;
    for (name) |character| {
        result = if (character == '.') result[0..word] else result ++ .{character};
        if (!isWordCharacter(character) and character != '.') word = result.len;
    }
    return result;
}

fn isWordCharacter(comptime character: u8) bool {
    return switch (character) {
        'a'...'z', 'A'...'Z', '0'...'9', '_' => true,
        else => false,
    };
}

/// A symbol such as `gemm_f32_64`. If an earlier instance has the same symbol, a number is appended.
fn symbolFor(comptime name: []const u8, comptime parts: []const Part, comptime taken: []const []const u8) []const u8 {
    var symbol: []const u8 = name;
    for (parts) |part| {
        symbol = symbol ++ "_";
        for (part.text) |character| symbol = symbol ++ .{if (isWordCharacter(character)) character else '_'};
    }
    for (taken) |other| {
        if (other.len == symbol.len and for (other, symbol) |a, b| {
            if (a != b) break false;
        } else true) return symbol ++ "_" ++ reflect.decimal(taken.len);
    }
    return symbol;
}
