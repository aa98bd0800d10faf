//! A warpgroup is four consecutive warps, which multiply matrices of 64 rows on Hopper's tensor cores with `wgmma`. All
//! 128 threads must make the same calls. The factors A and B come from a `Tile`'s `byRows` or `byColumns`. A can also
//! be a `Fragment` in registers.

const barrier = @import("barrier.zig");
const block = @import("block.zig");
const factor = @import("factor.zig");
const half = @import("half.zig");
const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const position = @import("position.zig");
const reflect = @import("reflect.zig");
const target = @import("target.zig");
const tensor_core = @import("tensor_core.zig");
const warp = @import("warp.zig");
const wgmma = @import("wgmma.zig");

const decimal = reflect.decimal;

/// The number of threads in a warpgroup.
pub const size: u32 = 128;

/// This warpgroup's index in its block.
pub inline fn index() u32 {
    // The shuffle tells ptxas that all lanes have the same value.
    return warp.shuffle(position.FULL_MASK, block.rank() / size, 0, position.warpSize);
}

/// This thread's index in its warpgroup.
pub inline fn rank() u32 {
    return block.rank() % size;
}

/// `__syncthreads` for this warpgroup alone. It uses the named barrier `1 + index()`.
pub inline fn sync() void {
    barrier.syncAt(1 + block.rank() / size, size);
}

/// Lowers the number of registers of each thread of this warpgroup to `count`, a multiple of 8 from 24 to 256. The
/// kernel needs `@launch_bounds THREADS, BLOCKS`. Needs sm_90a.
pub inline fn giveUpRegisters(comptime count: u32) void {
    setRegisters("dec", count);
}

/// Raises the number of registers of each thread of this warpgroup to `count`. It waits until other warpgroups have
/// freed enough with `giveUpRegisters`. Needs sm_90a.
pub inline fn takeRegisters(comptime count: u32) void {
    setRegisters("inc", count);
}

/// Waits until all products have finished, except for the latest `n`. `accumulators` is a tuple of pointers to the
/// accumulators that will be read afterwards, such as `.{&sums}`. Needs sm_90a.
pub inline fn wait(comptime n: u32, accumulators: anytype) void {
    target.requireWgmma("warpgroup.wait");
    const hint = "'wait' needs a tuple of pointers to accumulators, such as '.{&sums}'";
    if (@typeInfo(@TypeOf(accumulators)) != .@"struct") @compileError(hint);
    inline for (accumulators) |accumulator| if (@typeInfo(@TypeOf(accumulator)) != .pointer) @compileError(hint);
    inlinePtx("wgmma.wait_group.sync.aligned " ++ decimal(n) ++ ";", .{});
    inline for (accumulators) |accumulator| pin(accumulator.registers());
}

/// The options of `Accumulator.multiplyWith`.
pub const Options = wgmma.Options;

pub const Fragment = factor.Fragment;

/// One thread's part of a matrix of 64 × `column_count` sums. `T` is `f32`, or optionally `f16` for factors of `f16` or
/// 8-bit floats, or `i32` for factors of bytes. `column_count` is a multiple of 8, up to 256. Needs sm_90a.
pub fn Accumulator(comptime T: type, comptime column_count: u32) type {
    wgmma.requireShape(T, column_count);
    const Registers = if (T == f16) [column_count / 4]u32 else [column_count / 2]T;
    return struct {
        /// This thread's sums. `row(i)` and `column(i)` give the position of `values[i]` in the matrix.
        values: [column_count / 2]T align(4),

        /// An accumulator whose sums are all 0.
        pub const zero: @This() = .{ .values = @splat(0) };

        /// Starts to add `a × b` to the sums or, if `accumulates` is false, to overwrite them with it. Each call counts
        /// as one product for `wait`. Factors of `f32` are truncated to `tf32`.
        pub inline fn multiply(sums: *@This(), a: anytype, b: anytype, accumulates: bool) void {
            sums.multiplyWith(a, b, accumulates, .{});
        }

        /// `multiply`, with options.
        pub inline fn multiplyWith(sums: *@This(), a: anytype, b: anytype, accumulates: bool, comptime options: Options) void {
            target.requireWgmma("Accumulator");
            const text = comptime wgmma.instruction(T, column_count, @TypeOf(a), @TypeOf(b), options);
            var held = a;
            // Every write to the registers must come before the fence.
            if (@hasField(@TypeOf(a), "words")) pin(&held.words);
            pin(sums.registers());
            inlinePtx("wgmma.fence.sync.aligned;", .{});
            inline for (0..@TypeOf(b).depth * @sizeOf(@TypeOf(b).Element) / factor.step_bytes) |step| {
                const adds = if (step == 0) accumulates else 1;
                inlinePtx(text, .{ .inout = .{ .d = sums.registers() }, .in = .{ .a = held.step(step), .b = b.step(step), .adds = adds } });
            }
            inlinePtx("wgmma.commit_group.sync.aligned;", .{});
        }

        // `row` and `column` are not `inline`, and LLVM inlines them instead: Zig takes seconds to expand a copy for
        // each of 128 sums.

        /// The row of `values[element]`, from 0 to 63. A thread holds sums of two rows, and `element / 2 % 2` says
        /// which of them.
        pub fn row(element: u32) u32 {
            return rank() / 32 * 16 + element / 2 % 2 * 8 + rank() % 32 / 4;
        }

        /// The column of `values[element]`. Each row of sums is spread over four consecutive lanes.
        pub fn column(element: u32) u32 {
            return element / 4 * 8 + rank() % 4 * 2 + element % 2;
        }

        /// Converts the sums to `f16` or `Bf16`, as the factor A of another product.
        pub inline fn toFragment(sums: *const @This(), comptime Element: type) Fragment(Element, column_count) {
            target.spareQuota();
            var fragment: Fragment(Element, column_count) = undefined;
            inline for (&fragment.words, 0..) |*word, pair| word.* = pack(Element, sums.values[2 * pair], sums.values[2 * pair + 1]);
            return fragment;
        }

        /// Stores the sums in a tile of 64 rows, converting them to its element type. A tile that is narrower than the
        /// accumulator gets the `part`th group of columns.
        pub inline fn store(sums: *const @This(), tile: anytype, comptime part: u32) void {
            target.spareQuota();
            const Tile = reflect.Pointee(@TypeOf(tile));
            if (Tile.rows != 64 or Tile.columns % 8 != 0 or (part + 1) * Tile.columns > column_count)
                @compileError("part " ++ decimal(part) ++ " of 64 × " ++ decimal(column_count) ++ " sums does not fill a tile of " ++ decimal(Tile.rows) ++ " × " ++ decimal(Tile.columns));
            const own = sums.values[part * Tile.columns / 2 ..][0 .. Tile.columns / 2];
            if (T == i32 or @sizeOf(Tile.Element) != 2 or Tile.columns % 16 != 0) {
                inline for (own, 0..) |value, element| tile.at(row(element), column(element)).* = if (T == i32) value else half.cast(Tile.Element, value);
                return;
            }
            inline for (0..Tile.columns / 16) |group| {
                var words: [4]u32 = undefined;
                inline for (&words, 0..) |*word, pair| word.* = pack(Tile.Element, own[8 * group + 2 * pair], own[8 * group + 2 * pair + 1]);
                tensor_core.stmatrix(tile.at(rank() / 32 * 16 + rank() % 16, 16 * @as(u32, group) + rank() % 32 / 16 * 8), words);
            }
        }

        inline fn registers(sums: *@This()) *Registers {
            return @ptrCast(&sums.values);
        }
    };
}

/// Keeps the compiler from moving a use of the registers past this place.
inline fn pin(registers: anytype) void {
    inlinePtx("", .{ .inout = .{ .registers = registers } });
}

inline fn pack(comptime Element: type, low: f32, high: f32) u32 {
    return switch (Element) {
        f16 => @bitCast(half.half2(low, high)),
        half.Bf16 => half.Bf16x2.fromFloats(low, high).bits,
        else => @compileError("expected 'f16' or 'Bf16', found '" ++ @typeName(Element) ++ "'"),
    };
}

inline fn setRegisters(comptime action: []const u8, comptime count: u32) void {
    target.requireWgmma("setmaxnreg");
    if (count < 24 or count > 256 or count % 8 != 0) @compileError("a thread has a multiple of 8 registers from 24 to 256, not " ++ decimal(count));
    inlinePtx("setmaxnreg." ++ action ++ ".sync.aligned.u32 " ++ decimal(count) ++ ";", .{});
}
