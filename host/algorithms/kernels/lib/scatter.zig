//! One pass of the radix sort. A block sorts a tile by one digit in shared memory, learns from the blocks before it
//! where each of its bins goes, and writes them there.

const cuda = @import("zcuda_kernel");
const digits = @import("digits.zig");
const elements = @import("elements.zig");

const bins = digits.bins;
const threads = 384;
const warps = threads / cuda.warpSize;

/// The keys that a thread holds.
const rounds = 20;

/// The keys that a block takes.
pub const tile = threads * rounds;

/// One launch takes `len` keys from `first` on, since a status has room for only 30 bits.
pub const Portion = extern struct { first: usize, len: u32, pass: u32 };

/// What a block has posted for one bin: the number of its own keys, or of those of all blocks up to and with it.
const Status = packed struct(u32) {
    keys: u30,
    state: State,

    const State = enum(u2) { empty, own, through };

    /// As one word. Zig would write a volatile struct field by field.
    inline fn post(slot: *volatile u32, keys: u32, state: State) void {
        slot.* = @bitCast(Status{ .keys = @intCast(keys), .state = state });
    }
};

/// A digit and a place in one register, of which a thread has too few for both.
const Pair = packed struct(u32) {
    place: u16,
    digit: u16,

    /// LLVM would put this off until the pair is used, and keep the two apart until then.
    inline fn of(place: u32, digit: u32) Pair {
        var bits: u32 = undefined;
        cuda.inlinePtx("prmt.b32 %[bits], %[place], %[digit], 0x5410;", .{ .out = .{ .bits = &bits }, .in = .{ .place = place, .digit = digit }, .memory = false });
        return @bitCast(bits);
    }
};

var ticket: u32 addrspace(.shared) = undefined;

/// For each bin, what to add to a place in the sorted tile to get the place in the output.
var shifts: [bins]usize addrspace(.shared) = undefined;

pub fn Scatter(comptime Key: type) type {
    return struct {
        const key_size = @sizeOf(Key);
        const resident = if (Key == u64) 1 else 2;

        /// Moves the keys of a portion, and their values of `size` bytes, to the places that one digit gives them.
        ///
        /// `starts` says where each bin goes on, and `ends` gets the same for the next portion. `statuses` must be zero.
        /// @block threads
        /// @launch_bounds threads, resident
        /// @grid divCeil(portion.len, tile)
        /// @shared_bytes tile * max(2, max(key_size, min(size, 8)))
        /// @requires statuses.len > grid.x * bins
        pub fn kernel(
            portion: Portion,
            order: digits.Order,
            keys: [*]const Key,
            sorted_keys: [*]Key,
            size: u32,
            values: ?[*]const u8,
            sorted_values: ?[*]u8,
            starts: [*]const u64,
            ends: [*]u64,
            statuses: [*]u32,
        ) callconv(.kernel) void {
            if (thread() == 0) ticket = cuda.atomicAdd(&statuses[cuda.gridDim().x * bins], 1);
            inline for (0..bins / cuda.warpSize) |part| counts()[warp()][part * cuda.warpSize + lane()] = 0;
            cuda.__syncthreads();

            const block = ticket;
            const span: Span = .{ .first = portion.first + block * tile, .len = @min(tile, portion.len - block * tile) };
            const own = span.load(Key, keys, order.last(Key));
            var ranks: [rounds]Pair = undefined;
            inline for (&ranks, own) |*rank, key| rank.* = rankInWarp(order.digit(key, portion.pass));
            cuda.__syncthreads();

            const status: [*]volatile u32 = statuses + thread();
            const bin = layOutBins(&status[block * bins]);
            var places: [rounds]u32 = undefined;
            inline for (&places, ranks) |*place, rank| place.* = counts()[warp()][rank.digit] + rank.place;
            cuda.__syncthreads();

            const sorted = cuda.shared_mem.dynamicShared(Key);
            inline for (places, own) |place, key| sorted[place] = key;
            if (thread() < bins) {
                const earlier = lookBack(status, block);
                Status.post(&status[block * bins], earlier + bin.len, .through);
                const start = starts[thread()] + earlier;
                shifts[thread()] = start -% bin.start;
                if (block == cuda.gridDim().x - 1) ends[thread()] = start + bin.len;
            }
            cuda.__syncthreads();

            // For each round, where this thread's value goes in the sorted tile, and the bin of the one that it writes out.
            var routes: [rounds]Pair = undefined;
            switch (span.len == tile) {
                inline else => |is_whole| inline for (&routes, places, 0..) |*route, own_place, round| {
                    const place = sortedPlace(round);
                    const digit = order.digit(sorted[place], portion.pass);
                    if (is_whole or place < span.len) sorted_keys[shifts[digit] +% place] = sorted[place];
                    route.* = .of(own_place, digit);
                },
            }
            moveValues(span, values orelse return, sorted_values orelse return, size, routes);
        }
    };
}

/// The keys of one block.
const Span = struct {
    first: usize,
    len: u32,

    /// Each warp takes keys that follow each other, 32 in a round.
    inline fn position(round: u32) u32 {
        return (warp() * rounds + round) * cuda.warpSize + lane();
    }

    inline fn load(span: Span, comptime T: type, all: [*]const T, filler: T) [rounds]T {
        const own = all + span.first + position(0);
        var loaded: [rounds]T = @splat(filler);
        switch (span.len == tile) {
            inline else => |is_whole| inline for (&loaded, 0..) |*value, round| {
                if (is_whole or position(round) < span.len) value.* = own[round * cuda.warpSize];
            },
        }
        return loaded;
    }
};

/// Its place is the number of earlier keys in this warp that have the same digit.
fn rankInWarp(digit: u32) Pair {
    // `matchAny` takes a step for each different digit, and so is slower than eight votes.
    var peers = cuda.FULL_MASK;
    inline for (0..8) |bit| {
        // LLVM would make the predicate into a mask, at two more instructions.
        cuda.inlinePtx(
            \\{ .reg .pred is_set; .reg .b32 lanes;
            \\and.b32 lanes, %[digit], %[bit];
            \\setp.ne.u32 is_set, lanes, 0;
            \\vote.sync.ballot.b32 lanes, is_set, -1;
            \\@!is_set not.b32 lanes, lanes;
            \\and.b32 %[peers], %[peers], lanes; }
        , .{ .inout = .{ .peers = &peers }, .in = .{ .digit = digit, .bit = @as(comptime_int, 1 << bit) }, .memory = false });
    }
    const leader = 31 - cuda.clz(peers);
    const before: u32 = @popCount(peers & ((@as(u32, 1) << @intCast(lane())) - 1));
    var earlier: u32 = 0;
    if (lane() == leader) earlier = cuda.atomicAdd(&counts()[warp()][digit], before + 1);
    const place = cuda.warp.shuffle(cuda.FULL_MASK, earlier, leader, cuda.warpSize) + before;
    return .of(place, digit);
}

/// Replaces each warp's counts by where its keys start in the sorted tile. Thread `i` posts and returns the bin `i`.
inline fn layOutBins(status: *volatile u32) struct { start: u32, len: u32 } {
    var len: u32 = 0;
    if (thread() < bins) {
        inline for (0..warps) |each| len += counts()[each][thread()];
        Status.post(status, len, .own);
    }
    const start = cuda.block.exclusiveScan(.add, len, 0);
    if (thread() < bins) {
        var next = start;
        inline for (0..warps) |each| {
            const count = counts()[each][thread()];
            counts()[each][thread()] = next;
            next += count;
        }
    }
    cuda.__syncthreads();
    return .{ .start = start, .len = len };
}

/// The keys of one bin in all the blocks before this one.
fn lookBack(status: [*]volatile u32, block: u32) u32 {
    var total: u32, var end = .{ 0, block };
    while (end > 0) {
        const posted: Status = @bitCast(status[(end - 1) * bins]);
        if (posted.state == .empty) continue;
        total += posted.keys;
        end = if (posted.state == .through) 0 else end - 1;
    }
    return total;
}

/// A value takes the same way through shared memory as its key. For a larger one, only its position does.
inline fn moveValues(span: Span, from: [*]const u8, to: [*]u8, size: u32, routes: [rounds]Pair) void {
    cuda.__syncthreads();
    switch (elements.Kind.of(size, from, to)) {
        .other => {
            const positions = cuda.shared_mem.dynamicShared(u16);
            inline for (routes, 0..) |route, round| positions[route.place] = @intCast(Span.position(round));
            cuda.__syncthreads();
            inline for (routes, 0..) |route, round| {
                const place = sortedPlace(round);
                if (place < span.len) elements.copy(to + (shifts[route.digit] +% place) * size, from + (span.first + positions[place]) * size, size);
            }
        },
        inline else => |kind| {
            const sorted = cuda.shared_mem.dynamicShared(kind.Word());
            const target: [*]kind.Word() = @ptrCast(@alignCast(to));
            inline for (routes, span.load(kind.Word(), @ptrCast(@alignCast(from)), 0)) |route, value| sorted[route.place] = value;
            cuda.__syncthreads();
            inline for (routes, 0..) |route, round| {
                const place = sortedPlace(round);
                if (place < span.len) target[shifts[route.digit] +% place] = sorted[place];
            }
        },
    }
}

/// For each warp and bin. They lie where the sorted tile later does, which has at least two bytes for each key.
inline fn counts() [*][bins]u32 {
    return cuda.shared_mem.dynamicShared([bins]u32);
}

/// The place in the sorted tile that this thread writes out in a round.
inline fn sortedPlace(round: u32) u32 {
    return round * threads + thread();
}

inline fn thread() u32 {
    return cuda.threadIdx().x;
}

inline fn warp() u32 {
    return thread() / cuda.warpSize;
}

inline fn lane() u32 {
    return thread() % cuda.warpSize;
}
