//! Votes among the lanes of a warp. Every lane that `mask` names must make the same call. The functions without a mask
//! come from HIP, and use the active lanes: those that are running together.

const intrinsic = @import("target.zig").intrinsic;

/// The mask of the active lanes: those that are running together at this moment.
pub inline fn __activemask() u32 {
    return intrinsic("nvvm.activemask", u32, .{});
}

/// The mask of the lanes in `mask` whose `predicate` is true.
pub inline fn __ballot_sync(mask: u32, predicate: bool) u32 {
    return intrinsic("nvvm.vote.ballot.sync", u32, .{ mask, predicate });
}

/// Whether `predicate` is true in every lane of `mask`.
pub inline fn __all_sync(mask: u32, predicate: bool) bool {
    return intrinsic("nvvm.vote.all.sync", bool, .{ mask, predicate });
}

/// Whether `predicate` is true in any lane of `mask`.
pub inline fn __any_sync(mask: u32, predicate: bool) bool {
    return intrinsic("nvvm.vote.any.sync", bool, .{ mask, predicate });
}

/// `__ballot_sync` among the active lanes.
pub inline fn __ballot(predicate: bool) u32 {
    return __ballot_sync(__activemask(), predicate);
}

/// `__ballot`, with zeros in the high word.
pub inline fn __ballot64(predicate: bool) u64 {
    return __ballot(predicate);
}

/// `__all_sync` among the active lanes.
pub inline fn __all(predicate: bool) bool {
    return __all_sync(__activemask(), predicate);
}

/// `__any_sync` among the active lanes.
pub inline fn __any(predicate: bool) bool {
    return __any_sync(__activemask(), predicate);
}
