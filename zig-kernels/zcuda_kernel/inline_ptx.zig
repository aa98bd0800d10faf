//! Inline PTX with any number of operands. Zig's own `asm` takes at most 15 outputs and 31 inputs.

const reflect = @import("reflect.zig");
const small = @import("small.zig");
const target = @import("target.zig");

/// Runs the PTX in `text`, in which `%[name]` stands for an operand:
/// `inlinePtx("add.f32 %[x], %[x], %[y];", .{ .inout = .{ .x = &x }, .in = .{ .y = y } })`. `out` and `inout` hold
/// pointers to variables, and `in` holds values. An array becomes the register list `{a, b, …}`, and `%[name.2]` is one
/// of its registers. A `bool` becomes a predicate, and a `comptime_int` a constant. `.memory = false` promises that the
/// PTX accesses no memory.
pub inline fn inlinePtx(comptime text: []const u8, operands: anytype) void {
    target.requireGpu();
    const Operands = @TypeOf(operands);
    const is_memory_spared = comptime sparesMemory(Operands);
    comptime var header: []const u8 = if (is_memory_spared) "registers" else "memory";
    const count = comptime countOf(Operands);
    var places: @Tuple(&@as([count]type, @splat(*const anyopaque))) = undefined;
    comptime var next = 0;
    inline for (modes) |mode| if (@hasField(Operands, mode)) {
        const group = &@field(operands, mode);
        inline for (@typeInfo(@TypeOf(group.*)).@"struct".field_names) |name| {
            const Given = @TypeOf(@field(group, name));
            if (Given == comptime_float) @compileError("the operand '" ++ name ++ "' is a literal, which has no size; write '@as(f32, …)'");
            if (Given == comptime_int) {
                header = header ++ ";" ++ name ++ " constant " ++ comptime signed(@field(@as(@TypeOf(group.*), undefined), name));
                continue;
            }
            // A field that is known at compile time has no address of its own.
            var given = @field(group, name);
            const place = if (mode.len == "in".len) &given else given;
            header = header ++ ";" ++ name ++ " " ++ mode ++ " " ++ comptime registers(name, Held(mode, name, @TypeOf(place)));
            places[next] = @ptrCast(@addrSpaceCast(place));
            next += 1;
        }
    };
    // The build puts the instruction in place of this call.
    const Function = @Fn(&@as([count]type, @splat(*const anyopaque)), &@splat(.{}), void, .{ .@"callconv" = .c });
    @call(.auto, @extern(*const Function, .{ .name = "zigkernel.ptx." ++ header ++ "\n" ++ text }), places);
}

const modes = .{ "out", "inout", "in" };

fn sparesMemory(comptime Operands: type) bool {
    for (@typeInfo(Operands).@"struct".field_names) |name| {
        if (!@hasField(struct { out: void, inout: void, in: void, memory: void }, name))
            @compileError("'inlinePtx' takes 'in', 'out', 'inout' and 'memory', not '" ++ name ++ "'");
    }
    return @hasField(Operands, "memory") and !@as(Operands, undefined).memory;
}

/// The number of operands that are not constants.
fn countOf(comptime Operands: type) usize {
    var count = 0;
    for (modes) |mode| if (@hasField(Operands, mode)) {
        for (@typeInfo(@FieldType(Operands, mode)).@"struct".field_types) |T| count += @intFromBool(T != comptime_int);
    };
    return count;
}

fn Held(comptime mode: []const u8, comptime name: []const u8, comptime Place: type) type {
    const info = @typeInfo(Place);
    if (info != .pointer or info.pointer.size != .one or mode.len != "in".len and info.pointer.attrs.@"const")
        @compileError("the '" ++ mode ++ "' operand '" ++ name ++ "' needs a pointer to a variable, such as '&" ++ name ++ "'");
    return info.pointer.child;
}

/// LLVM's constraint letter for the operand's registers, followed by their number if the operand is an array.
fn registers(comptime name: []const u8, comptime T: type) []const u8 {
    if (@typeInfo(T) == .array) {
        const Element = @typeInfo(T).array.child;
        if (@typeInfo(Element) != .array and @sizeOf(T) > 0) return registers(name, Element) ++ " " ++ reflect.decimal(@typeInfo(T).array.len);
    }
    const bits = switch (@typeInfo(T)) {
        .bool => return "b",
        .pointer => |pointer| if (pointer.size == .slice) 0 else 64,
        .array => 0,
        else => small.bitCount(T),
    };
    return switch (bits) {
        16 => "h",
        32 => if (T == f32) "f" else "r",
        64 => if (T == f64) "d" else "l",
        else => @compileError("the operand '" ++ name ++ "' is a '" ++ @typeName(T) ++ "'; use a 'bool', a pointer, a number of 16, 32 or 64 bits, or an array of those"),
    };
}

fn signed(comptime number: comptime_int) []const u8 {
    return if (number < 0) "-" ++ reflect.decimal(-number) else reflect.decimal(number);
}
