//! A tensor map is a kernel parameter through which one thread copies whole tiles of a tensor (TMA). Rust passes it as
//! a `TensorMap` or a `TensorMapMut`.

const bulk = @import("bulk.zig");
const cluster = @import("cluster.zig");
const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const mbarrier = @import("mbarrier.zig");
const reflect = @import("reflect.zig");
const small = @import("small.zig");
const target = @import("target.zig");
const views = @import("view.zig");

const decimal = reflect.decimal;

/// A tensor of `rank` axes that the kernel reads in tiles of the type `Tile`. A tile spans the last two axes. Each copy
/// takes a `corner`: the index of the tile's first element along each axis. The index along the last axis must come to
/// a multiple of 16 bytes. Indices can be negative for a load, but not for a store.
pub fn TensorMap(comptime Tile: type, comptime rank: usize) type {
    return Map(Tile, rank, false);
}

/// A `TensorMap` that the kernel may also write. `TensorMap` has all the same members, except `store` and `reduce`.
pub fn TensorMapMut(comptime Tile: type, comptime rank: usize) type {
    return Map(Tile, rank, true);
}

fn Map(comptime Tile: type, comptime rank: usize, comptime is_writable: bool) type {
    requireMappable(Tile, rank);
    const box = Tile.zigkernel_box;
    const shares = Tile.rows / box.rows;
    const View = if (is_writable) views.ViewMut(Tile.Element, rank) else views.View(Tile.Element, rank);
    const opcode = "async.bulk.tensor." ++ decimal(rank) ++ "d.";
    const loading = "cp." ++ opcode ++ "shared::cluster.global.mbarrier::complete_tx::bytes";

    return extern struct {
        /// A pointer to the element whose indices are all 0. In a `TensorMap`, the pointer is `const`.
        ptr: if (is_writable) [*]Tile.Element else [*]const Tile.Element,
        /// The number of elements along each axis.
        shape: [rank]u32,
        /// The distance between neighbouring elements along each axis, counted in elements.
        strides: [rank]u32,
        // The address of the driver's part of the parameter. The build fills it in, so a copy of this struct works too.
        address: u64,

        /// The type of its elements.
        pub const Element = Tile.Element;
        /// The build recognises a tensor map by this declaration.
        pub const zigkernel_view = .{ .rank = rank, .is_writable = is_writable, .box = box };

        /// The same tensor as a `View` or `ViewMut`, for a GPU that has no bulk copies.
        pub inline fn view(map: @This()) View {
            return .{ .ptr = map.ptr, .shape = map.shape, .strides = map.strides };
        }

        /// Starts to copy the tile at `corner` into `tile`, with zeros for elements outside the tensor. The copy
        /// reports `Tile.bytes` bytes to `barrier`. Needs sm_90.
        pub inline fn load(map: @This(), tile: anytype, corner: anytype, barrier: anytype) void {
            reflect.requireWritable(@TypeOf(tile));
            inline for (0..shares) |share| map.copy(loading ++ " [%[tile]], [%[map], %[corner]], [%[barrier]];", tile, corner, share, mbarrier.address(barrier), 0);
        }

        /// `load` into several blocks of the cluster. Bit `n` of `ranks` selects the block of rank `n`. If the tile's
        /// `shares` is above 1, `ranks` must select exactly that many blocks, and each of them makes this call.
        /// Otherwise only one block makes it. Needs sm_90.
        pub inline fn multicast(map: @This(), tile: anytype, corner: anytype, barrier: anytype, ranks: u16) void {
            reflect.requireWritable(@TypeOf(tile));
            const share = if (shares == 1) 0 else @popCount(ranks & (@as(u32, 1) << @intCast(cluster.rank())) - 1);
            const text = loading ++ ".multicast::cluster [%[tile]], [%[map], %[corner]], [%[barrier]], %[ranks];";
            map.copy(text, tile, corner, share, mbarrier.address(barrier), ranks);
        }

        /// Starts to copy `tile` into the tensor at `corner`, skipping elements outside the tensor. Follow it with
        /// `bulk.commit` and `bulk.wait`. Needs sm_90.
        pub inline fn store(map: @This(), corner: anytype, tile: anytype) void {
            map.send("cp." ++ opcode ++ "global.shared::cta.bulk_group", corner, tile);
        }

        /// Like `store`, but atomically combines each element with the tensor's by `op`, as `bulk.reduce` does.
        /// Needs sm_90.
        pub inline fn reduce(map: @This(), comptime op: bulk.Reduction, corner: anytype, tile: anytype) void {
            comptime requireReduction(op, Element);
            map.send("cp.reduce." ++ opcode ++ "global.shared::cta." ++ @tagName(op) ++ ".tile.bulk_group", corner, tile);
        }

        /// Prefetches the tensor map's descriptor, so that the first copy need not fetch it. Needs sm_90.
        pub inline fn prefetch(map: @This()) void {
            target.require(.sm_90, "TensorMap");
            inlinePtx("prefetch.tensormap [%[map]];", .{ .in = .{ .map = map.address } });
        }

        inline fn send(map: @This(), comptime name: []const u8, corner: anytype, tile: anytype) void {
            if (!is_writable) @compileError("cannot store through a 'TensorMap'; make it a 'TensorMapMut'");
            inline for (0..shares) |share| map.copy(name ++ " [%[map], %[corner]], [%[tile]];", tile, corner, share, 0, 0);
        }

        /// Copies one share of the tile, with an instruction for each panel.
        inline fn copy(map: @This(), comptime text: []const u8, tile: anytype, corner: anytype, share: u32, barrier: u32, ranks: u16) void {
            target.require(.sm_90, "TensorMap");
            if (reflect.Pointee(@TypeOf(tile)) != Tile)
                @compileError("this tensor map is for '" ++ @typeName(Tile) ++ "', not for '" ++ @typeName(reflect.Pointee(@TypeOf(tile))) ++ "'");
            if (corner.len != rank) @compileError("this tensor map has " ++ decimal(rank) ++ " axes, but the corner has " ++ decimal(corner.len));
            var from_innermost: [rank]i32 = undefined;
            inline for (0..rank) |axis| from_innermost[rank - 1 - axis] = @intCast(corner[axis]);
            if (rank > 1) from_innermost[1] += @intCast(share * box.rows);

            const row_bytes = box.columns * @sizeOf(Element);
            inline for (0..Tile.columns / box.columns) |panel| {
                const start: u32 = reflect.sharedAddress(tile) + (@as(u32, panel) * Tile.rows + share * box.rows) * row_bytes;
                inlinePtx(text, .{ .in = .{ .tile = start, .map = map.address, .corner = from_innermost, .barrier = barrier, .ranks = ranks } });
                from_innermost[0] +%= box.columns;
            }
        }
    };
}

fn requireMappable(comptime Tile: type, comptime rank: usize) void {
    if (@typeInfo(Tile) != .@"struct" or !@hasDecl(Tile, "zigkernel_box"))
        @compileError("a tensor map needs a 'Tile', such as 'Tile(f16, 64, 64, .{})', not '" ++ @typeName(Tile) ++ "'");
    const box, const size = .{ Tile.zigkernel_box, @sizeOf(Tile.Element) };
    if (rank < 1 or rank > 5) @compileError("a tensor map has 1 to 5 axes, not " ++ decimal(rank));
    if (rank == 1 and Tile.rows != 1) @compileError("a tensor map of one axis needs a tile of one row, with '.swizzle = .none'");
    if (size != 1 and size != 2 and size != 4 and size != 8) @compileError("the elements of a tensor map must have 1, 2, 4 or 8 bytes");
    if (box.rows > 256 or box.columns > 256) @compileError("one copy moves at most 256 rows and 256 columns; give the tile more '.shares', or a swizzle");
    if (box.rows < Tile.rows and box.rows * box.columns * size % 128 != 0) @compileError("each share of a tile must be a multiple of 128 bytes");
}

fn requireReduction(comptime op: bulk.Reduction, comptime T: type) void {
    const is_arithmetic = op == .add or op == .min or op == .max;
    const has_it = switch (T) {
        u32, i32, u64 => true,
        i64 => op != .add,
        f32 => op == .add,
        else => is_arithmetic and @sizeOf(T) == 2 and (T == f16 or small.isFloat(T)),
    };
    if (!has_it) @compileError("a tensor map has no '" ++ @tagName(op) ++ "' for '" ++ @typeName(T) ++ "'");
}
