//! Shuffles, matches, reductions and scans among the lanes of a warp, for any type.
//!
//! Every lane that `mask` names must make the same call. If a function has no mask, all 32 lanes must. A shuffle splits
//! the warp into groups of `width` lanes, a power of two. An operator `op` is `.add`, `.mul`, `.min`, `.max`,
//! `.@"and"`, `.@"or"`, `.xor`, or an associative `fn (T, T) T`, which need not be commutative. Integers wrap.

const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const lanes = @import("lanes.zig");
const operator = @import("operator.zig");
const position = @import("position.zig");
const target = @import("target.zig");
const vote = @import("vote.zig");

/// Returns true in exactly one lane of the warp, always the same lane. ptxas generates better code for a bulk copy
/// under `if (elect())` than under a test of the lane's index.
pub inline fn elect() bool {
    if (!target.SM.atLeast(.sm_90)) return position.__lane_id() == 0;
    var is_elected: bool = undefined;
    inlinePtx("elect.sync _|%[is_elected], 0xffffffff;", .{ .out = .{ .is_elected = &is_elected } });
    return is_elected;
}

/// The `value` of lane number `lane` within this lane's group of `width`.
pub inline fn shuffle(mask: u32, value: anytype, lane: u32, width: u32) @TypeOf(value) {
    return lanes.shuffle(.idx, mask, value, lane, width);
}

/// The `value` of the lane `distance` below this one, or this lane's own `value` if that lane is outside its group.
pub inline fn shuffleUp(mask: u32, value: anytype, distance: u32, width: u32) @TypeOf(value) {
    return lanes.shuffle(.up, mask, value, distance, width);
}

/// The `value` of the lane `distance` above this one, or this lane's own `value` if that lane is outside its group.
pub inline fn shuffleDown(mask: u32, value: anytype, distance: u32, width: u32) @TypeOf(value) {
    return lanes.shuffle(.down, mask, value, distance, width);
}

/// The `value` of the lane whose index is this lane's XOR `bits`, or this lane's own `value` if that lane is in a later
/// group.
pub inline fn shuffleXor(mask: u32, value: anytype, bits: u32, width: u32) @TypeOf(value) {
    return lanes.shuffle(.bfly, mask, value, bits, width);
}

/// The mask of the lanes whose `value`, a number of up to 64 bits, has the same bits as this lane's.
pub inline fn matchAny(mask: u32, value: anytype) u32 {
    return lanes.matching(mask, value);
}

/// The result of `matchAll`.
pub const Match = struct {
    /// The mask of the lanes that took part if they all have the same value, and otherwise 0.
    mask: u32,
    /// Whether all the lanes have the same value.
    pred: bool,
};

/// Whether `value`, a number of up to 64 bits, has the same bits in all lanes.
pub inline fn matchAll(mask: u32, value: anytype) Match {
    // Lanes that have exited appear in neither the ballot nor the match.
    const present = vote.__ballot_sync(mask, true);
    const agree = matchAny(mask, value) == present;
    return .{ .mask = if (agree) present else 0, .pred = agree };
}

/// Combines the values of all lanes by `op`, and gives every lane the result: `warp.reduce(.add, x)`.
pub inline fn reduce(comptime op: anytype, value: anytype) @TypeOf(value) {
    return lanes.reduce(op, position.FULL_MASK, value);
}

/// `reduce` over the lanes of `mask` that have not exited. For 32-bit integers it is one instruction from sm_80 on.
/// Otherwise, a partial mask costs one shuffle for each of its lanes.
pub inline fn reduceAmong(comptime op: anytype, mask: u32, value: anytype) @TypeOf(value) {
    const skips_exited = comptime lanes.reduxName(op, @TypeOf(value)) != null;
    return lanes.reduce(op, if (skips_exited) mask else vote.__ballot_sync(mask, true), value);
}

/// The values of all lanes up to and including this one, combined by `op`.
pub inline fn inclusiveScan(comptime op: anytype, value: anytype) @TypeOf(value) {
    return lanes.scan(op, value);
}

/// `initial` and the values of all lanes before this one, combined by `op`.
pub inline fn exclusiveScan(comptime op: anytype, value: anytype, initial: @TypeOf(value)) @TypeOf(value) {
    const before = shuffleUp(position.FULL_MASK, inclusiveScan(op, value), 1, position.warpSize);
    return if (position.__lane_id() == 0) initial else operator.apply(op, initial, before);
}
