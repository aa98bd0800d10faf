//! Conversions between numbers, or between vectors with as many lanes.

/// Keeps the low bits of an integer.
fn convert(comptime T: type, x: anytype) T {
    const From = @TypeOf(x);
    if (T == From) return x;
    if (comptime !is_gpu and Scalar(T) != T) return eachLane(T, convert, x);
    if (Scalar(From) == bool) return convert(T, @intFromBool(x));
    if (Scalar(T) == bool) return x != all(From, 0);
    if (comptime isFloat(T)) return if (comptime isFloat(From)) @floatCast(x) else floatFromInt(T, x);
    if (comptime isFloat(From)) return @intFromFloat(inRange(T, x));

    const Resized = Like(T, @Int(@typeInfo(Scalar(From)).int.signedness, width(T)));
    return @bitCast(@as(Resized, if (width(T) < width(From)) @truncate(x) else x));
}

/// The same through `@intCast`, with which the optimiser may assume that the integer fits.
fn convertExactly(comptime T: type, x: anytype) T {
    const From = @TypeOf(x);
    if (comptime !is_gpu and Scalar(T) != T) return eachLane(T, convertExactly, x);
    const is_kept = convert(From, convert(T, x)) == x;
    const keeps_sign = (convert(T, x) < all(T, 0)) == (x < all(From, 0));
    return @intCast(hide(pick(is_kept & keeps_sign, x, all(From, 0))));
}

fn eachLane(comptime T: type, comptime cast: anytype, x: anytype) T {
    var result: T = undefined;
    for (&result, x) |*to, from| to.* = cast(Scalar(T), from);
    return result;
}

fn floatFromInt(comptime T: type, x: anytype) T {
    // The host's LLVM has the fault that the `wide_integers` pass mends on the device.
    if (comptime !is_gpu and T != f64 and @bitSizeOf(@TypeOf(x)) > 128) {
        if (@abs(x) >= 1 << 128) return if (x < 0) -std.math.inf(T) else std.math.inf(T);
    }
    return @floatFromInt(x);
}

/// Zero in place of a float whose whole part is no `T`.
fn inRange(comptime T: type, x: anytype) @TypeOf(x) {
    const From = @TypeOf(x);
    const Wide = Like(From, f64);
    const whole: Wide = @floatCast(@trunc(x));
    const limit: f64 = 1 << (width(T) - @as(comptime_int, @intFromBool(comptime isSigned(T))));
    const fits = (whole < all(Wide, limit)) & (whole >= all(Wide, if (comptime isSigned(T)) -limit else 0));
    return hide(pick(fits, x, all(From, 0)));
}

/// `@bitCast` between numbers, vectors and packed structs, through an integer of another width if need be.
fn reinterpret(comptime T: type, x: anytype) T {
    return fromBits(T, convert(Bits(T), toBits(x)));
}

fn Bits(comptime T: type) type {
    return @Int(.unsigned, laneCount(T) * width(T));
}

fn toBits(x: anytype) Bits(@TypeOf(x)) {
    const T = @TypeOf(x);
    if (comptime is_gpu or Scalar(T) == T) return @bitCast(if (comptime isFloat(T)) quiet(x) else x);
    var bits: Bits(T) = 0;
    inline for (x, 0..) |lane, index| bits |= @as(Bits(T), toBits(lane)) << index * width(T);
    return bits;
}

fn fromBits(comptime T: type, bits: Bits(T)) T {
    if (comptime is_gpu or Scalar(T) == T) return @bitCast(bits);
    var lanes: T = undefined;
    inline for (&lanes, 0..) |*lane, index| lane.* = fromBits(Scalar(T), @truncate(bits >> index * width(T)));
    return lanes;
}
