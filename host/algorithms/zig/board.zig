//! Where the blocks of a launch post values for each other.
//!
//! The first word of the scratch memory gives each block a ticket, and counts the launches. Every other word holds
//! 32 bits of a value under a tag, which names the launch. So a reader needs no fence, and nothing has to be cleared
//! between launches. Safe Rust can put only zeros in it, so a value that is read was posted by a kernel.

const cuda = @import("zcuda_kernel");

/// A word of scratch memory. Rust can make only the value 0.
pub const ScratchWord = enum(u64) { zero };

pub const State = enum(u2) {
    empty,
    /// The value is that of one block.
    own,
    /// The value is that of all blocks up to and with one.
    through,
    _,
};

const Tag = packed struct(u32) { state: State, launch: u30 };
const Word = packed struct(u64) { bits: u32, tag: Tag };
const Counter = packed struct(u64) { ticket: u32, launch: u32 };

var drawn: u64 addrspace(.shared) = undefined;

pub fn Board(comptime T: type) type {
    return struct {
        slots: [*]volatile [words]u64,
        launch: u30,
        /// How many blocks came before this one. All of those are running or done, so it is safe to wait for them.
        ticket: u32,

        /// The words of scratch memory for each block.
        pub const words = (@sizeOf(T) + 3) / 4;

        pub const Entry = struct { state: State, value: T };

        /// The whole block calls it, once.
        pub inline fn enter(memory: []ScratchWord) @This() {
            const scratch = @as([*]u64, @ptrCast(memory.ptr))[0..memory.len];
            if (cuda.threadIdx().x == 0) drawn = @bitCast(draw(scratch, words));
            cuda.__syncthreads();
            const counter: Counter = @bitCast(drawn);
            return .{ .slots = @ptrCast(scratch.ptr + 1), .launch = @truncate(counter.launch), .ticket = counter.ticket };
        }

        pub inline fn post(board: @This(), slot: u32, state: State, value: T) void {
            var parts: [words]u32 align(@max(4, @alignOf(T))) = @splat(0);
            @as(*T, @ptrCast(&parts)).* = value;
            const tag: Tag = .{ .state = state, .launch = board.launch };
            inline for (parts, 0..) |bits, index| board.slots[slot][index] = @bitCast(Word{ .bits = bits, .tag = tag });
        }

        /// A slot is `empty` too while only some of its words are new.
        pub inline fn read(board: @This(), slot: u32) Entry {
            var parts: [words]u32 align(@max(4, @alignOf(T))) = undefined;
            var tags: [words]Tag = undefined;
            inline for (&parts, &tags, 0..) |*bits, *tag, index| {
                const word: Word = @bitCast(board.slots[slot][index]);
                bits.*, tag.* = .{ word.bits, word.tag };
            }
            var is_whole = tags[0].launch == board.launch;
            inline for (tags[1..]) |tag| is_whole &= tag == tags[0];
            return .{ .state = if (is_whole) tags[0].state else .empty, .value = @as(*const T, @ptrCast(&parts)).* };
        }
    };
}

fn draw(scratch: []u64, words: usize) Counter {
    const counter: Counter = @bitCast(cuda.atomicAdd(&scratch[0], 1));
    if (counter.ticket == cuda.gridDim().x - 1) {
        _ = cuda.atomicExch(&scratch[0], @bitCast(Counter{ .ticket = 0, .launch = counter.launch +% 1 }));
        // Each launch clears one unused word, so that no old tag lasts until its number comes round again.
        const turn = counter.launch % scratch.len;
        if (turn > words * cuda.gridDim().x) scratch[turn] = 0;
    }
    return counter;
}
