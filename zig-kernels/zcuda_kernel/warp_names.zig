//! CUDA's and HIP's names for the functions of `warp`. CUDA's functions (`…_sync`) take a `u32`, so that `@bitCast(x)`
//! can be passed. HIP's functions have no mask: they take any type, and use the active lanes.

const typed = @import("typed.zig").typed;
const vote = @import("vote.zig");
const warp = @import("warp.zig");

/// `warp.shuffle` of a `u32`.
pub const __shfl_sync = typed(warp.shuffle, fn (u32, u32, u32, u32) u32);
/// `warp.shuffleUp` of a `u32`.
pub const __shfl_up_sync = typed(warp.shuffleUp, fn (u32, u32, u32, u32) u32);
/// `warp.shuffleDown` of a `u32`.
pub const __shfl_down_sync = typed(warp.shuffleDown, fn (u32, u32, u32, u32) u32);
/// `warp.shuffleXor` of a `u32`.
pub const __shfl_xor_sync = typed(warp.shuffleXor, fn (u32, u32, u32, u32) u32);
/// `warp.matchAny` of a `u32`.
pub const __match_any_sync = typed(warp.matchAny, fn (u32, u32) u32);
/// `warp.matchAll` of a `u32`.
pub const __match_all_sync = typed(warp.matchAll, fn (u32, u32) warp.Match);
/// `warp.reduceAmong(.add, mask, value)` of a `u32`.
pub const __reduce_add_sync = reduction(.add);
/// `warp.reduceAmong(.min, mask, value)` of a `u32`.
pub const __reduce_min_sync = reduction(.min);
/// `warp.reduceAmong(.max, mask, value)` of a `u32`.
pub const __reduce_max_sync = reduction(.max);
/// `warp.reduceAmong(.@"and", mask, value)` of a `u32`.
pub const __reduce_and_sync = reduction(.@"and");
/// `warp.reduceAmong(.@"or", mask, value)` of a `u32`.
pub const __reduce_or_sync = reduction(.@"or");
/// `warp.reduceAmong(.xor, mask, value)` of a `u32`.
pub const __reduce_xor_sync = reduction(.xor);

/// `warp.shuffle` among the active lanes.
pub inline fn __shfl(value: anytype, lane: u32, width: u32) @TypeOf(value) {
    return warp.shuffle(vote.__activemask(), value, lane, width);
}

/// `warp.shuffleUp` among the active lanes.
pub inline fn __shfl_up(value: anytype, distance: u32, width: u32) @TypeOf(value) {
    return warp.shuffleUp(vote.__activemask(), value, distance, width);
}

/// `warp.shuffleDown` among the active lanes.
pub inline fn __shfl_down(value: anytype, distance: u32, width: u32) @TypeOf(value) {
    return warp.shuffleDown(vote.__activemask(), value, distance, width);
}

/// `warp.shuffleXor` among the active lanes.
pub inline fn __shfl_xor(value: anytype, bits: u32, width: u32) @TypeOf(value) {
    return warp.shuffleXor(vote.__activemask(), value, bits, width);
}

/// `warp.matchAny` among the active lanes.
pub inline fn __match_any(value: anytype) u32 {
    return warp.matchAny(vote.__activemask(), value);
}

fn reduction(comptime op: @EnumLiteral()) fn (u32, u32) callconv(.@"inline") u32 {
    return struct {
        inline fn call(mask: u32, value: u32) u32 {
            return warp.reduceAmong(op, mask, value);
        }
    }.call;
}
