//! Philox4x32-10, a counter-based random number generator (Salmon, Moraes, Dror and Shaw, 2011). Each number depends
//! only on the seed, the stream and its position in the stream, so no state needs to be stored. All functions are pure.

/// Four random 32-bit words, computed from a counter and a key.
pub fn philox(counter: [4]u32, key: [2]u32) [4]u32 {
    var words = counter;
    var round_key = key;
    inline for (0..10) |_| {
        const first = @as(u64, words[0]) * 0xd251_1f53;
        const second = @as(u64, words[2]) * 0xcd9e_8d57;
        words = .{ high(second) ^ words[1] ^ round_key[0], @truncate(second), high(first) ^ words[3] ^ round_key[1], @truncate(first) };
        round_key = .{ round_key[0] +% 0x9e37_79b9, round_key[1] +% 0xbb67_ae85 };
    }
    return words;
}

/// A generator for one stream of random numbers.
pub const Philox = struct {
    seed: u64,
    stream: u64,
    place: u64,
    // The group of four words that contains `place`. It is stale when `place` is a multiple of 4, until `refill`.
    words: @Vector(4, u32),

    /// A generator that starts at word `offset` of the stream. Give each thread its own `stream`.
    pub inline fn init(seed: u64, stream: u64, offset: u64) Philox {
        var generator: Philox = .{ .seed = seed, .stream = stream, .place = offset, .words = @splat(0) };
        if (offset % 4 != 0) generator.refill();
        return generator;
    }

    /// The next random 32-bit word.
    pub inline fn next(generator: *Philox) u32 {
        const index = generator.place % 4;
        if (index == 0) generator.refill();
        generator.place +%= 1;
        return @as([4]u32, generator.words)[index];
    }

    /// A uniformly distributed number in (0, 1]. It consumes one word.
    pub inline fn uniform(generator: *Philox) f32 {
        return @as(f32, @floatFromInt((generator.next() >> 8) + 1)) * 0x1p-24;
    }

    /// A normally distributed number with mean 0 and variance 1. It consumes two words.
    pub inline fn normal(generator: *Philox) f32 {
        const radius = @sqrt(-2 * @log(generator.uniform()));
        return radius * @cos(6.283185307179586 * generator.uniform());
    }

    inline fn refill(generator: *Philox) void {
        const group = generator.place / 4;
        const counter: [4]u32 = .{ @truncate(group), high(group), @truncate(generator.stream), high(generator.stream) };
        generator.words = philox(counter, .{ @truncate(generator.seed), high(generator.seed) });
    }
};

inline fn high(x: u64) u32 {
    return @truncate(x >> 32);
}
