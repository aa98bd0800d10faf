//! Reports each kernel's parameter types to the build tool, as JSON in an exported constant.
//!
//! Staging adds the calls to this module; `probe/mod.rs` reads the reports and describes them.

const std = @import("std");

/// Stands beside `export fn name`.
pub inline fn report(comptime name: []const u8, comptime Exported: type) void {
    if (comptime !isKernel(Exported)) return;
    const json = comptime describeKernel(@typeInfo(Exported).@"fn");
    const bytes = json[0..json.len].*;
    // The name keeps two kernels of one signature from sharing a constant.
    @export(&(bytes ++ name[0..name.len].*), .{ .name = "zigkernel.probe." ++ name });
}

/// Stands in for `@export`.
pub inline fn exportAndReport(comptime ptr: anytype, comptime options: std.lang.ExportOptions) void {
    @export(ptr, options);
    report(options.name, @TypeOf(ptr.*));
}

/// Stands in for `@export` in an imported file, whose kernels belong to its own module.
pub inline fn exportUnlessKernel(comptime ptr: anytype, comptime options: std.lang.ExportOptions) void {
    if (comptime !isKernel(@TypeOf(ptr.*))) @export(ptr, options);
}

fn isKernel(comptime T: type) bool {
    return @typeInfo(T) == .@"fn" and @typeInfo(T).@"fn".attrs.@"callconv" == .nvptx_kernel;
}

fn describeKernel(comptime kernel: std.lang.Type.Fn) []const u8 {
    @setEvalBranchQuota(1_000_000);
    var params: []const u8 = "";
    for (kernel.param_types, 0..) |T, index| params = params ++ (if (index > 0) "," else "") ++ describe(T.?);
    const returns_value = kernel.return_type != void and kernel.return_type != noreturn;
    return "{\"returns_value\":" ++ flag(returns_value) ++ ",\"params\":[" ++ params ++ "]}";
}

fn describe(comptime T: type) []const u8 {
    const kind = switch (@typeInfo(T)) {
        .bool => "\"bool\"",
        .int => |int| tagged("int", "\"signed\":" ++ flag(int.signedness == .signed) ++
            ",\"bits\":" ++ number(int.bits) ++
            ",\"pointer_sized\":" ++ flag(T == usize or T == isize)),
        .float => |float| tagged("float", "\"bits\":" ++ number(float.bits)),
        .array => |array| tagged("array", "\"len\":" ++ number(array.len) ++
            ",\"sentinel\":" ++ flag(array.sentinel_ptr != null) ++
            ",\"element\":" ++ describe(array.child)),
        .optional => |optional| tagged("optional", "\"child\":" ++ describe(optional.child)),
        .pointer => |pointer| tagged("pointer", "\"size\":\"" ++ @tagName(pointer.size) ++
            "\",\"is_const\":" ++ flag(pointer.attrs.@"const") ++
            ",\"allows_zero\":" ++ flag(pointer.attrs.@"allowzero") ++
            ",\"address_space\":\"" ++ @tagName(pointer.attrs.@"addrspace" orelse .generic) ++
            "\",\"child\":" ++ describe(pointer.child)),
        else => |info| tagged("other", "\"category\":\"" ++ @tagName(info) ++ "\""),
    };
    const size = switch (@typeInfo(T)) {
        .@"opaque", .@"fn" => 0,
        else => @sizeOf(T),
    };
    return "{\"name\":" ++ quoted(@typeName(T)) ++ ",\"size\":" ++ number(size) ++ ",\"kind\":" ++ kind ++ "}";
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
    var json: []const u8 = "\"";
    for (text) |byte| json = json ++ switch (byte) {
        '"', '\\' => [_]u8{ '\\', byte },
        0...31 => " ",
        else => [_]u8{byte},
    };
    return json ++ "\"";
}
