//! A ring of buffers (stages) in shared memory. One producer thread fills them with bulk copies while consumer warps
//! use them.

const barrier = @import("barrier.zig");
const block = @import("block.zig");
const cluster = @import("cluster.zig");
const inlinePtx = @import("inline_ptx.zig").inlinePtx;
const mbarrier = @import("mbarrier.zig");
const position = @import("position.zig");

const Mbarrier = mbarrier.Mbarrier;

/// The options of a `Pipeline`.
pub const PipelineOptions = struct {
    /// The number of stages in the ring.
    stages: u32,
    /// The number of consumer threads in each block. They are whole warps, so it is a multiple of 32.
    consumers: u32,
    /// With multicasts, the number of blocks in the cluster. A stage is then free only when the consumers of all those
    /// blocks have released it.
    blocks: u32 = 1,
    /// Promises that only `wgmma` reads the stages, and no thread loads from them itself. This saves a fence in
    /// `release`.
    only_wgmma: bool = false,
};

/// A ring of buffers of the type `Stage`, which is a `Tile`, an array, or a struct of tiles and arrays. The producer's
/// copies must fill the whole stage each time. Needs sm_90.
pub fn Pipeline(comptime Stage: type, comptime options: PipelineOptions) type {
    if (options.stages == 0) @compileError("a pipeline needs at least one stage");
    if (options.consumers == 0 or options.consumers % position.warpSize != 0) @compileError("the consumers of a pipeline must be whole warps, so a multiple of 32 threads");
    if (options.blocks == 0 or options.blocks > 16) @compileError("a cluster has 1 to 16 blocks");

    return struct {
        stages: [options.stages]Stage align(@max(16, @alignOf(Stage))),
        full: [options.stages]Mbarrier,
        empty: [options.stages]Mbarrier,

        const Ring = @This();

        /// Sets up the pipeline's barriers, and ends by synchronising its callers. All threads of the block must call
        /// it, or all threads of the cluster if `blocks` is above 1.
        pub inline fn init(ring: anytype) void {
            if (block.rank() == 0) inline for (0..options.stages) |stage| {
                ring.full[stage].init(1);
                ring.empty[stage].init(options.blocks * options.consumers / position.warpSize);
            };
            if (options.blocks > 1) cluster.sync() else barrier.__syncthreads();
        }

        /// The handle through which the single producer thread fills the stages.
        pub inline fn producer(ring: anytype) Producer {
            return .{ .ring = @addrSpaceCast(ring) };
        }

        /// The handle through which a consumer thread uses the stages. Each consumer takes its own.
        pub inline fn consumer(ring: anytype) Consumer {
            return .{ .ring = @addrSpaceCast(ring) };
        }

        /// The producer's handle, which `Pipeline.producer` returns.
        pub const Producer = struct {
            ring: *Ring,
            next: Turn = .{},

            /// Waits until the next stage is free. Returns that `stage`, and the `barrier` to pass to the copies that
            /// fill it.
            pub inline fn acquire(end: *Producer) struct { stage: *Stage, barrier: *Mbarrier } {
                const stage = end.awaitFree();
                end.ring.full[stage].arriveExpecting(comptime bytesOf(Stage));
                return .{ .stage = &end.ring.stages[stage], .barrier = &end.ring.full[stage] };
            }

            /// Waits until the consumers have released all stages. If `blocks` is above 1, the producer's block must
            /// not exit before this returns.
            pub inline fn finish(end: *Producer) void {
                for (0..options.stages) |_| _ = end.awaitFree();
            }

            inline fn awaitFree(end: *Producer) u32 {
                // In the first round this waits for phase -1, which counts as having ended.
                const turn = end.next.take();
                end.ring.empty[turn.stage].wait(turn.round -% 1);
                return turn.stage;
            }
        };

        /// A consumer's handle, which `Pipeline.consumer` returns.
        pub const Consumer = struct {
            ring: *Ring,
            next: Turn = .{},
            oldest: Turn = .{},

            /// Waits until the next stage is full, and returns it.
            pub inline fn wait(end: *Consumer) *Stage {
                const turn = end.next.take();
                end.ring.full[turn.stage].wait(turn.round);
                return &end.ring.stages[turn.stage];
            }

            /// Releases the oldest stage that this consumer holds, so that it can be refilled. First wait for any
            /// `wgmma` products that read the stage. All lanes of a warp must call it together.
            pub inline fn release(end: *Consumer) void {
                const empty, const lane = .{ &end.ring.empty[end.oldest.take().stage], position.__lane_id() };
                // Without this fence, the next copy could overwrite the stage while a load from it is still in flight.
                if (!options.only_wgmma) barrier.fenceAsyncProxy();
                barrier.__syncwarp(position.FULL_MASK);
                if (lane >= options.blocks) return;
                if (options.blocks == 1) return empty.arrive();
                // A consumer has no writes to publish, so it skips the costly fence of `arriveInBlock`.
                inlinePtx("mbarrier.arrive.shared::cluster.b64 _, [%[at]];", .{ .in = .{ .at = mbarrier.inBlock(mbarrier.address(empty), lane) } });
            }
        };

        const Turn = struct {
            stage: u32 = 0,
            round: u32 = 0,

            inline fn take(turn: *Turn) Turn {
                const taken = turn.*;
                const is_last = taken.stage == options.stages - 1;
                turn.* = .{ .stage = if (is_last) 0 else taken.stage + 1, .round = taken.round +% @intFromBool(is_last) };
                return taken;
            }
        };
    };
}

/// The size of `T` in bytes, without padding.
fn bytesOf(comptime T: type) u32 {
    switch (@typeInfo(T)) {
        .array => |array| return array.len * bytesOf(array.child),
        .@"struct" => |info| if (info.layout != .@"packed") {
            var sum = 0;
            for (info.field_types) |Field| sum += bytesOf(Field);
            return sum;
        },
        else => {},
    }
    return @sizeOf(T);
}
