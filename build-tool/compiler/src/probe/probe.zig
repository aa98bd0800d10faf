//! Reports the types of each kernel and global to the build tool, as JSON in an exported constant.
//!
//! Staging adds the calls to this module; `report.rs` describes the reports.

const std = @import("std");

/// Inserted beside an `export`, with the type of a pointer to what is exported.
pub inline fn report(comptime name: []const u8, comptime Pointer: type) void {
    const info = @typeInfo(Pointer).pointer;
    if (comptime isKernel(info.child)) return publish(name, "", describeKernel(@typeInfo(info.child).@"fn", null));
    if (@typeInfo(info.child) != .@"fn" and info.child != anyopaque and info.attrs.@"addrspace" != .shared) publish(name, "", describeGlobal(info, false));
}

/// Inserted beside an `extern const`, which several `Owner`s may declare.
pub inline fn reportExtern(comptime name: []const u8, comptime Pointer: type, comptime Owner: type) void {
    const info = @typeInfo(Pointer).pointer;
    if (info.attrs.@"addrspace" == .constant) publish(name, @typeName(Owner), describeGlobal(info, true));
}

/// Stands in for `@export`.
pub inline fn exportAndReport(comptime ptr: anytype, comptime options: std.lang.ExportOptions) void {
    @export(ptr, options);
    report(options.name, @TypeOf(ptr));
    if (comptime isKernel(@typeInfo(@TypeOf(ptr)).pointer.child)) keep(ptr, options.name);
}

/// Zig keeps only one of a function's exported names, and this reveals which.
inline fn keep(comptime ptr: anytype, comptime name: []const u8) void {
    const kept: extern struct { function: @TypeOf(ptr), name: [name.len]u8 } = .{ .function = ptr, .name = name[0..name.len].* };
    @export(&kept, .{ .name = "zigkernel.kept." ++ name });
}

/// For the device library's `instantiate`.
pub inline fn exportInstance(comptime ptr: anytype, comptime symbol: []const u8, comptime generic: []const u8, comptime position: usize, comptime parts: anytype) void {
    @export(ptr, .{ .name = symbol });
    publish(symbol, "", describeKernel(@typeInfo(@TypeOf(ptr.*)).@"fn", .{ .generic = generic, .position = position, .parts = parts }));
    keep(ptr, symbol);
}

/// Wraps the callee of `instantiate(…)` in an imported file, whose kernels belong to its own module.
pub inline fn unlessInstantiate(comptime function: anytype) if (isInstantiate(function)) @TypeOf(skip) else @TypeOf(function) {
    return if (comptime isInstantiate(function)) skip else function;
}

fn isInstantiate(comptime function: anytype) bool {
    const ours = @import("zcuda_kernel").instantiate;
    return @TypeOf(function) == @TypeOf(ours) and function == ours;
}

inline fn skip(comptime _: anytype, comptime _: anytype, comptime _: anytype) void {}

/// Inserted at the start of a kernel whose directives name these constants. It calls a function whose name lists them.
pub inline fn noteConstants(comptime values: anytype) void {
    if (@import("builtin").cpu.arch != .nvptx64 or @inComptime()) return;
    comptime var list: []const u8 = "";
    inline for (values) |value| list = list ++ comptime switch (@typeInfo(@TypeOf(value))) {
        .int, .comptime_int => if (value < 0) "-" ++ number(-@as(comptime_int, value)) else number(value),
        .bool => number(@intFromBool(value)),
        else => @typeName(@TypeOf(value)),
    } ++ ";";
    @extern(*const fn () callconv(.c) void, .{ .name = "zigkernel.constants." ++ list })();
}

/// Inserted after a constant marked `@host`, in the file `Owner`.
pub inline fn reportConstant(comptime name: []const u8, comptime given: anytype, comptime Owner: type) void {
    const description = comptime description: {
        @setEvalBranchQuota(100_000_000);
        const is_text = @typeInfo(@TypeOf(given)) == .pointer and isText(@typeInfo(@TypeOf(given)).pointer);
        const value = if (is_text) given[0..given.len].* else @as(Concrete(given), given);
        const T = if (is_text) [given.len]u8 else @TypeOf(value);
        var table: Table = .{};
        break :description table.close("constant", "\"ty\":" ++ table.index(T) ++ ",\"is_text\":" ++ flag(is_text) ++ ",\"value\":" ++ describeValue(T, value));
    };
    publish(name, @typeName(Owner), description);
}

/// Inserted after each public declaration of an offered module that may be a type.
pub inline fn reportType(comptime name: []const u8, comptime T: anytype, comptime Owner: type) void {
    if (@TypeOf(T) != type) return;
    const description = comptime description: {
        @setEvalBranchQuota(100_000_000);
        var table: Table = .{};
        break :description table.close("type", "\"ty\":" ++ table.index(T));
    };
    publish("type." ++ name, @typeName(Owner), description);
}

fn isText(comptime pointer: std.lang.Type.Pointer) bool {
    const child = @typeInfo(pointer.child);
    return if (pointer.size == .one) child == .array and child.array.child == u8 else pointer.size == .slice and pointer.child == u8;
}

/// The type that a literal gets in Rust.
fn Concrete(comptime value: anytype) type {
    return switch (@TypeOf(value)) {
        comptime_int => if (value >= 1 << 64 or value < -1 << 63) (if (value < 0) i128 else u128) else if (value < 0) i64 else usize,
        comptime_float => f64,
        else => |T| T,
    };
}

/// Stands in for `@export` in an imported file, whose kernels belong to its own module.
pub inline fn exportUnlessKernel(comptime ptr: anytype, comptime options: std.lang.ExportOptions) void {
    if (comptime !isKernel(@typeInfo(@TypeOf(ptr)).pointer.child)) exportAndReport(ptr, options);
}

inline fn publish(comptime name: []const u8, comptime owner: []const u8, comptime description: []const u8) void {
    // The owner also keeps two equal reports from sharing a constant.
    const json = comptime "{\"symbol\":" ++ quoted(name) ++ ",\"owner\":" ++ quoted(owner) ++ "," ++ description ++ "}";
    const bytes: [json.len]u8 = json[0..json.len].*;
    @export(&bytes, .{ .name = "zigkernel.probe." ++ name ++ "." ++ owner });
}

fn isKernel(comptime T: type) bool {
    return @typeInfo(T) == .@"fn" and @typeInfo(T).@"fn".attrs.@"callconv" == .nvptx_kernel;
}

inline fn describeKernel(comptime kernel: std.lang.Type.Fn, comptime instance: anytype) []const u8 {
    comptime {
        @setEvalBranchQuota(100_000_000);
        var table: Table = .{};
        var params: []const u8 = "";
        for (kernel.param_types) |T| params = append(params, table.index(T.?));
        const returns_value = kernel.return_type != void and kernel.return_type != noreturn;
        return table.close("kernel", "\"returns_value\":" ++ flag(returns_value) ++ ",\"params\":[" ++ params ++
            "],\"instance\":" ++ if (@TypeOf(instance) == @TypeOf(null)) "null" else table.describeInstance(instance));
    }
}

inline fn describeGlobal(comptime pointer: std.lang.Type.Pointer, comptime is_extern: bool) []const u8 {
    comptime {
        @setEvalBranchQuota(100_000_000);
        var table: Table = .{};
        return table.close("global", "\"ty\":" ++ table.index(pointer.child) ++
            ",\"align\":" ++ number(pointer.attrs.@"align" orelse alignOf(pointer.child)) ++
            ",\"is_const\":" ++ flag(pointer.attrs.@"const") ++
            ",\"is_extern\":" ++ flag(is_extern));
    }
}

/// The types of one report. They refer to each other by index, since pointers can form cycles.
const Table = struct {
    types: []const type = &.{},

    fn index(comptime table: *Table, comptime T: type) []const u8 {
        for (table.types, 0..) |Known, position| if (Known == T) return number(position);
        table.types = table.types ++ [_]type{T};
        return number(table.types.len - 1);
    }

    fn close(comptime table: *Table, comptime tag: []const u8, comptime fields: []const u8) []const u8 {
        var types: []const u8 = "";
        var next = 0;
        while (next < table.types.len) : (next += 1) types = append(types, table.describe(table.types[next]));
        return "\"item\":" ++ tagged(tag, fields) ++ ",\"types\":[" ++ types ++ "]";
    }

    fn describe(comptime table: *Table, comptime T: type) []const u8 {
        const kind = if (@typeInfo(T) == .@"struct" and !isSized(T)) tagged("other", "\"category\":\"type\"") else switch (@typeInfo(T)) {
            .bool => "\"bool\"",
            .int => |int| tagged("int", "\"signed\":" ++ flag(int.signedness == .signed) ++
                ",\"bits\":" ++ number(int.bits) ++
                ",\"pointer_sized\":" ++ flag(T == usize or T == isize)),
            .float => |float| tagged("float", "\"bits\":" ++ number(float.bits)),
            .array => |array| tagged("array", "\"len\":" ++ number(array.len) ++
                ",\"sentinel\":" ++ flag(array.sentinel_ptr != null) ++
                ",\"element\":" ++ table.index(array.child)),
            .vector => |vector| tagged("vector", "\"len\":" ++ number(vector.len) ++
                ",\"element\":" ++ table.index(vector.child)),
            .optional => |optional| tagged("optional", "\"child\":" ++ table.index(optional.child)),
            .pointer => |pointer| tagged("pointer", "\"size\":\"" ++ @tagName(pointer.size) ++
                "\",\"is_const\":" ++ flag(pointer.attrs.@"const") ++
                ",\"allows_zero\":" ++ flag(pointer.attrs.@"allowzero") ++
                ",\"sentinel\":" ++ flag(pointer.sentinel_ptr != null) ++
                ",\"align\":" ++ number(pointer.attrs.@"align" orelse alignOf(pointer.child)) ++
                ",\"address_space\":\"" ++ @tagName(pointer.attrs.@"addrspace" orelse .generic) ++
                "\",\"child\":" ++ table.index(pointer.child)),
            .@"struct" => |info| if (@hasDecl(T, "zigkernel_view")) tagged("view", "\"element\":" ++ table.index(T.Element) ++
                ",\"rank\":" ++ number(T.zigkernel_view.rank) ++
                ",\"is_writable\":" ++ flag(T.zigkernel_view.is_writable) ++ ",\"tile\":" ++ describeBox(T.zigkernel_view)) else tagged("struct", "\"is_tuple\":" ++ flag(info.is_tuple) ++
                ",\"backing\":" ++ (if (info.backing_integer) |Backing| table.index(Backing) else "null") ++
                ",\"fields\":[" ++ table.describeFields(T) ++ "]"),
            .@"enum" => |info| tagged("enum", "\"tag\":" ++ table.index(info.tag_type) ++
                ",\"is_open\":" ++ flag(info.mode == .nonexhaustive) ++
                ",\"tags\":[" ++ describeTags(info) ++ "]"),
            else => |info| tagged("other", "\"category\":\"" ++ @tagName(info) ++ "\""),
        };
        return "{\"name\":" ++ quoted(@typeName(T)) ++ ",\"size\":" ++ number(if (isSized(T)) @sizeOf(T) else 0) ++
            ",\"align\":" ++ number(alignOf(T)) ++ ",\"kind\":" ++ kind ++ "}";
    }

    fn describeInstance(comptime table: *Table, comptime instance: anytype) []const u8 {
        var parts: []const u8 = "";
        for (instance.parts) |part| parts = append(parts, "{\"argument\":" ++ number(part.argument) ++ ",\"field\":" ++ quoted(part.field) ++
            ",\"text\":" ++ quoted(part.text) ++ ",\"ty\":" ++ (if (part.Type) |T| table.index(T) else "null") ++ "}");
        return "{\"generic\":" ++ quoted(instance.generic) ++ ",\"position\":" ++ number(instance.position) ++ ",\"parts\":[" ++ parts ++ "]}";
    }

    fn describeFields(comptime table: *Table, comptime T: type) []const u8 {
        const info = @typeInfo(T).@"struct";
        var fields: []const u8 = "";
        for (info.field_names, info.field_types, info.field_attrs) |name, Field, attrs| {
            if (attrs.@"comptime" or @sizeOf(Field) == 0) continue;
            const offset = if (info.layout == .@"packed") @bitOffsetOf(T, name) else @offsetOf(T, name);
            const default = if (attrs.default_value_ptr) |ptr| describeValue(Field, @as(*const Field, @ptrCast(@alignCast(ptr))).*) else unset;
            fields = append(fields, "{\"name\":" ++ quoted(name) ++ ",\"ty\":" ++ table.index(Field) ++
                ",\"offset\":" ++ number(offset) ++ ",\"default\":" ++ default ++ "}");
        }
        return fields;
    }
};

/// What one copy through a tensor map moves.
fn describeBox(comptime view: anytype) []const u8 {
    if (!@hasField(@TypeOf(view), "box")) return "null";
    return "{\"rows\":" ++ number(view.box.rows) ++ ",\"columns\":" ++ number(view.box.columns) ++ ",\"swizzle\":" ++ number(view.box.swizzle) ++ "}";
}

fn describeTags(comptime info: std.lang.Type.Enum) []const u8 {
    var tags: [info.field_names.len][]const u8 = undefined;
    for (&tags, info.field_names, info.field_values) |*tag, name, value| {
        tag.* = "[" ++ quoted(name) ++ "," ++ bitsOf(info.tag_type, value) ++ "]";
    }
    return join(&tags);
}

const unset = "\"unset\"";

fn describeValue(comptime T: type, comptime value: T) []const u8 {
    switch (@typeInfo(T)) {
        inline .array, .vector => |info| {
            if (info.len == 0) return unset;
            if (Holding(T, value) == Holding(T, @splat(value[0]))) return "{\"repeat\":" ++ describeValue(info.child, value[0]) ++ "}";
            var items: [info.len][]const u8 = undefined;
            for (&items, 0..) |*item, position| item.* = describeValue(info.child, value[position]);
            return "{\"list\":[" ++ join(&items) ++ "]}";
        },
        .@"struct" => |info| if (info.layout != .@"packed") {
            var items: []const u8 = "";
            for (info.field_names, info.field_types, info.field_attrs) |name, Field, attrs| {
                if (!attrs.@"comptime" and @sizeOf(Field) > 0) items = append(items, describeValue(Field, @field(value, name)));
            }
            return "{\"list\":[" ++ items ++ "]}";
        },
        .bool, .int, .float, .@"enum" => {},
        else => return unset,
    }
    // Only its printed form shows, without a compile error, that a value is undefined.
    if (std.mem.endsWith(u8, @typeName(Holding(T, value)), ",undefined)")) return unset;
    return "{\"bits\":" ++ switch (@typeInfo(T)) {
        .@"enum" => |info| bitsOf(info.tag_type, @backingInt(value)),
        else => bitsOf(T, value),
    } ++ "}";
}

fn Holding(comptime T: type, comptime value: T) type {
    return struct {
        const held = value;
    };
}

/// Values wider than 128 bits are rejected anyway.
fn bitsOf(comptime T: type, comptime value: T) []const u8 {
    return if (@bitSizeOf(T) > 128) "0" else number(@as(@Int(.unsigned, @bitSizeOf(T)), @bitCast(value)));
}

fn isSized(comptime T: type) bool {
    return switch (@typeInfo(T)) {
        .@"opaque", .@"fn", .type, .enum_literal, .null, .undefined, .comptime_int, .comptime_float => false,
        inline .@"struct", .@"union" => |info| for (info.field_types, 0..) |Field, position| {
            if (!isSized(Field) and !(@typeInfo(T) == .@"struct" and info.field_attrs[position].@"comptime")) break false;
        } else true,
        inline .array, .optional => |info| isSized(info.child),
        else => true,
    };
}

fn alignOf(comptime T: type) comptime_int {
    return if (isSized(T)) @alignOf(T) else 1;
}

fn append(comptime list: []const u8, comptime item: []const u8) []const u8 {
    return if (list.len == 0) item else list ++ "," ++ item;
}

/// Joins each half recursively, since each `++` copies both of its operands.
fn join(comptime items: []const []const u8) []const u8 {
    if (items.len < 2) return if (items.len == 0) "" else items[0];
    return join(items[0 .. items.len / 2]) ++ "," ++ join(items[items.len / 2 ..]);
}

fn tagged(comptime tag: []const u8, comptime fields: []const u8) []const u8 {
    return "{\"" ++ tag ++ "\":{" ++ fields ++ "}}";
}

fn flag(comptime value: bool) []const u8 {
    return if (value) "true" else "false";
}

// `std.fmt` would do, but analysing it takes longer than compiling a small kernel.
fn number(comptime value: comptime_int) []const u8 {
    return (if (value < 10) "" else number(value / 10)) ++ [_]u8{'0' + value % 10};
}

fn quoted(comptime text: []const u8) []const u8 {
    @setEvalBranchQuota(100_000_000);
    var json: []const u8 = "\"";
    for (text) |byte| json = json ++ switch (byte) {
        '"', '\\' => [_]u8{ '\\', byte },
        0...31 => " ",
        else => [_]u8{byte},
    };
    return json ++ "\"";
}
