//! Running sums and extremes of the built-in numbers.

const cuda = @import("zcuda_kernel");
const instances = @import("lib/instances.zig");
const Board = @import("../zig/board.zig").Board;
const ScratchWord = @import("../zig/board.zig").ScratchWord;
const operator = @import("../zig/operator.zig");
const scan = @import("../zig/scan.zig").scan;
const tiles = @import("../zig/tiles.zig");

/// One kernel for both kinds halves what the driver has to compile.
fn Scan(comptime T: type, comptime op: operator.Named) type {
    return struct {
        const threads = tiles.threads;
        const tile = tiles.warps * tiles.Strip(T).len;
        const words = Board(T).words;

        /// An inclusive scan ignores `initial`.
        /// @safe
        /// @block threads
        /// @grid divCeil(x.len, tile)
        /// @requires totals.len == x.len
        /// @requires scratch.len > words * grid.x
        pub fn kernel(is_inclusive: bool, initial: T, x: []const T, totals: []T, scratch: []ScratchWord) callconv(.kernel) void {
            const named = comptime operator.named(T, op);
            scan(T, named, is_inclusive, if (is_inclusive) named.identity else initial, x, totals, scratch);
        }
    };
}

comptime {
    cuda.instantiate("scan", Scan, instances.numbersWith(operator.Named));
}
