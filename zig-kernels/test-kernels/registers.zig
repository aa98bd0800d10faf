//! Abstractions that must cost nothing: no kernel here may have a stack frame.

const std = @import("std");
const cuda = @import("zcuda_kernel");

const Best = extern struct {
    value: f32,
    index: u32,

    fn before(a: Best, b: Best) bool {
        return a.value > b.value or (a.value == b.value and a.index < b.index);
    }

    fn join(a: Best, b: Best) Best {
        return if (a.before(b)) a else b;
    }
};

const Box = struct { low: [3]f32, high: [3]f32, count: u64, is_open: bool };

fn larger(a: Box, b: Box) Box {
    return if (a.count > b.count) a else b;
}

fn index() u32 {
    return cuda.threadIdx().x;
}

export fn warpArgMax(x: [*]const f32, out: *Best) callconv(.kernel) void {
    const best = cuda.warp.reduce(Best.join, Best{ .value = x[index()], .index = index() });
    if (index() == 0) out.* = best;
}

export fn blockArgMax(x: [*]const f32, out: *Best) callconv(.kernel) void {
    const best = cuda.block.reduce(Best.join, Best{ .value = x[index()], .index = index() });
    if (index() == 0) out.* = best;
}

/// The largest values of `x`, in falling order.
export fn largest(x: []const f32, out: []Best) callconv(.kernel) void {
    var last: Best = .{ .value = 1e30, .index = 0 };
    for (out) |*slot| {
        var best: Best = .{ .value = -1e30, .index = 0 };
        var loop = cuda.types.gridStrideLoop(@intCast(x.len));
        while (loop.next()) |i| {
            const candidate: Best = .{ .value = x[i], .index = i };
            if (last.before(candidate)) best = best.join(candidate);
        }
        last = cuda.block.reduce(Best.join, best);
        if (index() == 0) slot.* = last;
    }
}

export fn collectives(x: [*]const Box, out: [*]Box, mask: u32) callconv(.kernel) void {
    const own = x[index()];
    out[0] = cuda.block.inclusiveScan(larger, own);
    out[1] = cuda.block.exclusiveScan(larger, own, x[0]);
    out[2] = cuda.warp.inclusiveScan(larger, own);
    out[3] = cuda.warp.exclusiveScan(larger, own, x[0]);
    out[4] = cuda.warp.reduceAmong(larger, mask, own);
    out[5] = cuda.block.reduce(larger, own);
    out[6] = cuda.warp.shuffleXor(mask, own, 1, 32);
}

export fn smallFloats(x: [*]const cuda.half.Bf16, out: [*]cuda.half.Bf16) callconv(.kernel) void {
    const eight = cuda.load128(x + 8 * index());
    var most = eight[0];
    for (eight[1..]) |each| most = if (each.toFloat() > most.toFloat()) each else most;
    out[0] = cuda.block.reduce(.max, most);
    out[1] = cuda.block.exclusiveScan(.add, most, x[0]);
    cuda.store128(out + 8, if (index() == 0) eight else @splat(most));
}

fn firstPositive(x: []const Best) ?Best {
    for (x) |each| if (each.value > 0) return each;
    return null;
}

export fn optionals(x: []const Best, out: *Best) callconv(.kernel) void {
    var found: ?Best = null;
    for (0..x.len / 4) |group| {
        const next = firstPositive(x[4 * group ..][0..4]) orelse continue;
        found = if (found) |earlier| earlier.join(next) else next;
    }
    out.* = found orelse .{ .value = 0, .index = 0 };
}

fn checked(best: Best) error{ Negative, Late }!Best {
    if (best.value < 0) return error.Negative;
    return if (best.index > 100) error.Late else best;
}

fn bothChecked(a: Best, b: Best) !Best {
    return (try checked(a)).join(try checked(b));
}

export fn errors(x: []const Best, out: []Best) callconv(.kernel) void {
    for (x[1..], out[1..]) |each, *slot| slot.* = bothChecked(x[0], each) catch |fault| switch (fault) {
        error.Negative => x[0],
        error.Late => .{ .value = 0, .index = each.index },
    };
}

const Shape = union(enum) { point, circle: f32, box: [2]f32, named: Best };

fn shapeOf(best: Best) Shape {
    return switch (best.index % 4) {
        0 => .point,
        1 => .{ .circle = best.value },
        2 => .{ .box = .{ best.value, 2 } },
        else => .{ .named = best },
    };
}

export fn unions(x: []const Best, out: *f32) callconv(.kernel) void {
    var shape: Shape = .point;
    for (x) |each| shape = if (each.value > 0) shapeOf(each) else shape;
    out.* = switch (shape) {
        .point => 0,
        .circle => |radius| 3 * radius * radius,
        .box => |sides| sides[0] * sides[1],
        .named => |best| best.value,
    };
}

fn ordered(a: Best, b: Best) struct { Best, Best } {
    return if (a.before(b)) .{ a, b } else .{ b, a };
}

export fn sortingNetwork(x: *[4]Best) callconv(.kernel) void {
    var items = x.*;
    inline for (.{ .{ 0, 1 }, .{ 2, 3 }, .{ 0, 2 }, .{ 1, 3 } }) |pair|
        items[pair[0]], items[pair[1]] = ordered(items[pair[0]], items[pair[1]]);
    if (items[2].before(items[1])) std.mem.swap(Best, &items[1], &items[2]);
    x.* = items;
}

export fn accumulators(x: []const [48]f32, out: *[48]f32) callconv(.kernel) void {
    var sums: [48]f32 = @splat(1);
    for (x) |row| {
        inline for (&sums, row) |*sum, value| sum.* += value;
    }
    out.* = sums;
}

export fn tile(a: []const [8]f32, b: []const [8]f32, out: *[8][8]f32) callconv(.kernel) void {
    var sums: [8][8]f32 = @splat(@splat(-1));
    for (a, b) |column, row| {
        for (&sums, column) |*line, left| {
            for (line, row) |*sum, right| sum.* += left * right;
        }
    }
    out.* = sums;
}

export fn wideSplat(x: []const f32, start: f32, out: [*]f32) callconv(.kernel) void {
    var sums: [128]f32 = @splat(start);
    for (x) |value| {
        inline for (&sums, 0..) |*sum, i| sum.* += value * i;
    }
    inline for (sums, 0..) |sum, i| out[i] = sum;
}

export fn plainLoops(x: []const f32, out: [*]f32) callconv(.kernel) void {
    var window: [32]f32 = undefined;
    for (&window, 0..) |*slot, i| slot.* = @exp(x[i]);
    var total: f32 = 0;
    for (window) |value| total += value;
    for (window, 0..) |value, i| out[i] = value / total;
}

export fn chosenAxis(x: [*]const [3]f32, axis: u32, out: [*]f32) callconv(.kernel) void {
    var point = x[index()];
    point[axis % 3] += 1;
    out[index()] = point[(axis + 1) % 3] * point[0];
}

export fn counts(x: []const u8, out: *[4]u32) callconv(.kernel) void {
    var bins: [4]u32 = @splat(0);
    for (x) |byte| bins[byte % 4] += 1;
    out.* = bins;
}

export fn chosenVariable(x: []const f32, out: *[2]Best) callconv(.kernel) void {
    var positive: Best = .{ .value = 0, .index = 0 };
    var others = positive;
    for (x) |value| {
        const side = if (value > 0) &positive else &others;
        side.value += value;
        side.index += 1;
    }
    out.* = .{ positive, others };
}

export fn standardIterators(x: []const u8, out: *u32) callconv(.kernel) void {
    var total: u32 = 0;
    var windows = std.mem.window(u8, x, 2, 1);
    while (windows.next()) |pair| total += pair[0] ^ pair[1];
    var backwards = std.mem.reverseIterator(x);
    while (backwards.next()) |byte| total = total *% 3 +% byte;
    out.* = total;
}

export fn randomNumbers(seed: u64, out: []f32) callconv(.kernel) void {
    var generator: cuda.random.Philox = .init(seed, index(), seed % 7);
    for (out) |*slot| slot.* = generator.normal() + generator.uniform();
}

export fn smallMatrices(x: [*]const cuda.shared.Vec3, row: u32, out: *f32) callconv(.kernel) void {
    var matrix: cuda.shared.Matrix3x3 = .identity();
    const normal = if (row == 0) x[0].cross(x[1]) else x[2].add(x[3]).scale(2);
    matrix.set(row, 1, normal.dot(x[4]));
    out.* = matrix.get(1, row);
}

export fn views(x: cuda.View(Best, 3), axis: u32, out: cuda.ViewMut(Best, 1)) callconv(.kernel) void {
    var best = x.at(.{ 0, 0, 0 }).*;
    for (0..x.shape[@min(axis, 2)]) |i| best = best.join(x.at(.{ index(), i, 0 }).*);
    out.at(index()).* = best;
}

export fn hardMath(x: [*]const f64, y: [*]const f32, out: [*]f64) callconv(.kernel) void {
    out[0] = @sin(x[0]) + @tan(x[1]) + @cos(y[0]) + @rem(x[2], x[3]) + std.math.pow(f32, y[1], y[2]);
}

const Padded = extern struct { flag: u8, total: u64, last: u16 };

export fn padded(x: []const Padded, out: *volatile Padded) callconv(.kernel) void {
    var sum: ?Padded = null;
    for (x) |each| sum = if (each.flag == 0) sum else if (sum) |old| .{ .flag = 1, .total = old.total +% each.total, .last = each.last } else each;
    out.* = sum orelse .{ .flag = 0, .total = 0, .last = 0 };
}

export fn bubbleSort(x: *[9]f32) callconv(.kernel) void {
    var items = x.*;
    for (0..8) |round| {
        for (0..8 - round) |i| {
            const low, const high = .{ @min(items[i], items[i + 1]), @max(items[i], items[i + 1]) };
            items[i] = low;
            items[i + 1] = high;
        }
    }
    x.* = items;
}
