//! CUDA's device functions for Zig kernels, under CUDA's names and with CUDA's meanings.
//!
//! Each name's doc comment is where it is defined. A comment on a line of its own heads a section of
//! the reference, which a test generates from these files.

const barrier = @import("barrier.zig");
const bits = @import("bits.zig");
const conversion = @import("convert.zig");
const convert_names = @import("convert_names.zig");
const generic = @import("generic.zig");
const inline_ptx = @import("inline_ptx.zig");
const integer = @import("integer.zig");
const math = @import("math.zig");
const mbarrier = @import("mbarrier.zig");
const memory = @import("memory.zig");
const pipeline = @import("pipeline.zig");
const position = @import("position.zig");
const target = @import("target.zig");
const tensor_map = @import("tensor_map.zig");
const tile = @import("tile.zig");
const time = @import("time.zig");
const view = @import("view.zig");
const vote = @import("vote.zig");
const warp_names = @import("warp_names.zig");
const approximate = @import("float/fast.zig").Approximate(.kept);
const sigmoid = @import("float/sigmoid.zig");

/// Atomics with a scope.
pub const atomic = @import("atomic.zig");
/// Reductions and scans over a block.
pub const block = @import("block.zig");
/// Large copies between global and shared memory.
pub const bulk = @import("bulk.zig");
/// Clusters of blocks.
pub const cluster = @import("cluster.zig");
/// Printing and assertions.
pub const debug = @import("debug.zig");
/// A barrier and a sum over a grid.
pub const grid = @import("grid.zig");
/// Floats of 16 and 8 bits.
pub const half = @import("half.zig");
/// Matrix products on tensor cores, for any type of float.
pub const mma = @import("mma.zig");
/// Random numbers.
pub const random = @import("random.zig");
/// Vectors and matrices.
pub const shared = @import("shared.zig");
/// Shared memory.
pub const shared_mem = @import("shared_mem.zig");
/// Tensor cores and asynchronous copies.
pub const tensor_core = @import("tensor_core.zig");
/// Grid-stride loops and typed pointers.
pub const types = @import("types.zig");
/// Shuffles, reductions and scans over a warp.
pub const warp = @import("warp.zig");
/// Products of four warps, with `wgmma`.
pub const warpgroup = @import("warpgroup.zig");
/// The build makes this every kernel's panic handler.
pub const panic = @import("panic.zig");

// Architecture
pub const Architecture = target.Architecture;
pub const SM = target.SM;
pub const has_wgmma = target.has_wgmma;

// Generic kernels and tensors
pub const instantiate = generic.instantiate;
pub const View = view.View;
pub const ViewMut = view.ViewMut;

// Position
pub const Dim3 = position.Dim3;
pub const warpSize = position.warpSize;
pub const FULL_MASK = position.FULL_MASK;
pub const threadIdx = position.threadIdx;
pub const blockIdx = position.blockIdx;
pub const blockDim = position.blockDim;
pub const gridDim = position.gridDim;
pub const __lane_id = position.__lane_id;

// Barriers and fences
pub const __syncthreads = barrier.__syncthreads;
pub const __syncthreads_count = barrier.__syncthreads_count;
pub const __syncthreads_and = barrier.__syncthreads_and;
pub const __syncthreads_or = barrier.__syncthreads_or;
pub const syncAt = barrier.syncAt;
pub const arriveAt = barrier.arriveAt;
pub const __syncwarp = barrier.__syncwarp;
pub const __threadfence = barrier.__threadfence;
pub const __threadfence_block = barrier.__threadfence_block;
pub const __threadfence_system = barrier.__threadfence_system;
pub const fenceAsyncProxy = barrier.fenceAsyncProxy;
pub const fenceAsyncProxyGlobal = barrier.fenceAsyncProxyGlobal;

// Votes
pub const __activemask = vote.__activemask;
pub const __ballot_sync = vote.__ballot_sync;
pub const __all_sync = vote.__all_sync;
pub const __any_sync = vote.__any_sync;
pub const __ballot = vote.__ballot;
pub const __ballot64 = vote.__ballot64;
pub const __all = vote.__all;
pub const __any = vote.__any;

// Shuffles, matches and reductions
pub const __shfl_sync = warp_names.__shfl_sync;
pub const __shfl_up_sync = warp_names.__shfl_up_sync;
pub const __shfl_down_sync = warp_names.__shfl_down_sync;
pub const __shfl_xor_sync = warp_names.__shfl_xor_sync;
pub const __match_any_sync = warp_names.__match_any_sync;
pub const __match_all_sync = warp_names.__match_all_sync;
pub const __reduce_add_sync = warp_names.__reduce_add_sync;
pub const __reduce_min_sync = warp_names.__reduce_min_sync;
pub const __reduce_max_sync = warp_names.__reduce_max_sync;
pub const __reduce_and_sync = warp_names.__reduce_and_sync;
pub const __reduce_or_sync = warp_names.__reduce_or_sync;
pub const __reduce_xor_sync = warp_names.__reduce_xor_sync;
pub const __shfl = warp_names.__shfl;
pub const __shfl_up = warp_names.__shfl_up;
pub const __shfl_down = warp_names.__shfl_down;
pub const __shfl_xor = warp_names.__shfl_xor;
pub const __match_any = warp_names.__match_any;

// Atomics
pub const atomicAdd = atomic.device.add;
pub const atomicSub = atomic.device.sub;
pub const atomicMin = atomic.device.min;
pub const atomicMax = atomic.device.max;
pub const atomicExch = atomic.device.exchange;
pub const atomicAnd = atomic.device.bitAnd;
pub const atomicOr = atomic.device.bitOr;
pub const atomicXor = atomic.device.bitXor;
pub const atomicInc = atomic.device.increment;
pub const atomicDec = atomic.device.decrement;
pub const atomicCAS = atomic.device.compareAndSwap;
/// `atomicAdd`, which takes `f64` too.
pub const atomicAdd_f64 = atomic.device.add;

// Bits
pub const popcount = bits.popcount;
pub const clz = bits.clz;
pub const ffs = bits.ffs;
pub const brev = bits.brev;
pub const bitExtract = bits.bitExtract;
pub const bitInsert = bits.bitInsert;
pub const fns = bits.fns;
pub const __popc = bits.__popc;
pub const __popcll = bits.__popcll;
pub const __clz = bits.__clz;
pub const __clzll = bits.__clzll;
pub const __ffs = bits.__ffs;
pub const __ffsll = bits.__ffsll;
pub const __brev = bits.__brev;
pub const __brevll = bits.__brevll;
pub const __bitextract_u32 = bits.__bitextract_u32;
pub const __bitinsert_u32 = bits.__bitinsert_u32;
pub const __bitextract_u64 = bits.__bitextract_u64;
pub const __bitinsert_u64 = bits.__bitinsert_u64;
pub const __fns = bits.__fns;
pub const __fns32 = bits.__fns32;
pub const __fns64 = bits.__fns64;
pub const __lastbit_u32_u64 = bits.__lastbit_u32_u64;
pub const __funnelshift_l = bits.__funnelshift_l;
pub const __funnelshift_lc = bits.__funnelshift_lc;
pub const __funnelshift_r = bits.__funnelshift_r;
pub const __funnelshift_rc = bits.__funnelshift_rc;
pub const __byte_perm = bits.__byte_perm;

// Integers
pub const mulhi = integer.mulhi;
pub const sad = integer.sad;
pub const hadd = integer.hadd;
pub const rhadd = integer.rhadd;
pub const __mulhi = integer.__mulhi;
pub const __umulhi = integer.__umulhi;
pub const __mul64hi = integer.__mul64hi;
pub const __umul64hi = integer.__umul64hi;
pub const __hadd = integer.__hadd;
pub const __uhadd = integer.__uhadd;
pub const __rhadd = integer.__rhadd;
pub const __urhadd = integer.__urhadd;
pub const __sad = integer.__sad;
pub const __usad = integer.__usad;
pub const __mul24 = integer.__mul24;
pub const __umul24 = integer.__umul24;
pub const __dp4a = integer.__dp4a;
pub const __dp4a_s32 = integer.__dp4a_s32;
pub const __dp2a_lo = integer.__dp2a_lo;
pub const __dp2a_hi = integer.__dp2a_hi;

// Conversions
pub const Rounding = conversion.Rounding;
pub const convert = conversion.convert;
pub const __float_to_tf32 = conversion.__float_to_tf32;
pub const __double2hiint = conversion.__double2hiint;
pub const __double2loint = conversion.__double2loint;
pub const __hiloint2double = conversion.__hiloint2double;

// Conversions by name
pub const __float2int_rn = convert_names.__float2int_rn;
pub const __float2int_rz = convert_names.__float2int_rz;
pub const __float2int_ru = convert_names.__float2int_ru;
pub const __float2int_rd = convert_names.__float2int_rd;
pub const __float2uint_rn = convert_names.__float2uint_rn;
pub const __float2uint_rz = convert_names.__float2uint_rz;
pub const __float2uint_ru = convert_names.__float2uint_ru;
pub const __float2uint_rd = convert_names.__float2uint_rd;
pub const __float2ll_rn = convert_names.__float2ll_rn;
pub const __float2ll_rz = convert_names.__float2ll_rz;
pub const __float2ll_ru = convert_names.__float2ll_ru;
pub const __float2ll_rd = convert_names.__float2ll_rd;
pub const __float2ull_rn = convert_names.__float2ull_rn;
pub const __float2ull_rz = convert_names.__float2ull_rz;
pub const __float2ull_ru = convert_names.__float2ull_ru;
pub const __float2ull_rd = convert_names.__float2ull_rd;
pub const __double2int_rn = convert_names.__double2int_rn;
pub const __double2int_rz = convert_names.__double2int_rz;
pub const __double2int_ru = convert_names.__double2int_ru;
pub const __double2int_rd = convert_names.__double2int_rd;
pub const __double2uint_rn = convert_names.__double2uint_rn;
pub const __double2uint_rz = convert_names.__double2uint_rz;
pub const __double2uint_ru = convert_names.__double2uint_ru;
pub const __double2uint_rd = convert_names.__double2uint_rd;
pub const __double2ll_rn = convert_names.__double2ll_rn;
pub const __double2ll_rz = convert_names.__double2ll_rz;
pub const __double2ll_ru = convert_names.__double2ll_ru;
pub const __double2ll_rd = convert_names.__double2ll_rd;
pub const __double2ull_rn = convert_names.__double2ull_rn;
pub const __double2ull_rz = convert_names.__double2ull_rz;
pub const __double2ull_ru = convert_names.__double2ull_ru;
pub const __double2ull_rd = convert_names.__double2ull_rd;
pub const __double2float_rn = convert_names.__double2float_rn;
pub const __double2float_rz = convert_names.__double2float_rz;
pub const __double2float_ru = convert_names.__double2float_ru;
pub const __double2float_rd = convert_names.__double2float_rd;
pub const __int2float_rn = convert_names.__int2float_rn;
pub const __int2float_rz = convert_names.__int2float_rz;
pub const __int2float_ru = convert_names.__int2float_ru;
pub const __int2float_rd = convert_names.__int2float_rd;
pub const __uint2float_rn = convert_names.__uint2float_rn;
pub const __uint2float_rz = convert_names.__uint2float_rz;
pub const __uint2float_ru = convert_names.__uint2float_ru;
pub const __uint2float_rd = convert_names.__uint2float_rd;
pub const __ll2float_rn = convert_names.__ll2float_rn;
pub const __ll2float_rz = convert_names.__ll2float_rz;
pub const __ll2float_ru = convert_names.__ll2float_ru;
pub const __ll2float_rd = convert_names.__ll2float_rd;
pub const __ull2float_rn = convert_names.__ull2float_rn;
pub const __ull2float_rz = convert_names.__ull2float_rz;
pub const __ull2float_ru = convert_names.__ull2float_ru;
pub const __ull2float_rd = convert_names.__ull2float_rd;
pub const __ll2double_rn = convert_names.__ll2double_rn;
pub const __ll2double_rz = convert_names.__ll2double_rz;
pub const __ll2double_ru = convert_names.__ll2double_ru;
pub const __ll2double_rd = convert_names.__ll2double_rd;
pub const __ull2double_rn = convert_names.__ull2double_rn;
pub const __ull2double_rz = convert_names.__ull2double_rz;
pub const __ull2double_ru = convert_names.__ull2double_ru;
pub const __ull2double_rd = convert_names.__ull2double_rd;
pub const __int2double_rn = convert_names.__int2double_rn;
pub const __uint2double_rn = convert_names.__uint2double_rn;
pub const __float_as_int = convert_names.__float_as_int;
pub const __float_as_uint = convert_names.__float_as_uint;
pub const __int_as_float = convert_names.__int_as_float;
pub const __uint_as_float = convert_names.__uint_as_float;
pub const __double_as_longlong = convert_names.__double_as_longlong;
pub const __longlong_as_double = convert_names.__longlong_as_double;

// Math
pub const __saturatef = math.__saturatef;
pub const __fmaf_rn = math.__fmaf_rn;
pub const rsqrtf = math.rsqrtf;
pub const sqrtf = math.sqrtf;
pub const fabsf = math.fabsf;
pub const fminf = math.fminf;
pub const fmaxf = math.fmaxf;
pub const tanhf = sigmoid.tanhf;
pub const erff = sigmoid.erff;
pub const __sinf = approximate.sin;
pub const __cosf = approximate.cos;
pub const __tanf = approximate.tan;
pub const __expf = approximate.exp;
pub const __exp2f = approximate.exp2;
pub const __logf = approximate.log;
pub const __log2f = approximate.log2;
pub const __log10f = approximate.log10;
pub const __powf = approximate.pow;
pub const __fdividef = approximate.divide;

// Memory
pub const __ldg = memory.__ldg;
pub const __ldca = memory.__ldca;
pub const __ldcg = memory.__ldcg;
pub const __ldcs = memory.__ldcs;
pub const __stwb = memory.__stwb;
pub const __stcg = memory.__stcg;
pub const __stcs = memory.__stcs;
pub const load128 = memory.load128;
pub const store128 = memory.store128;
pub const __isGlobal = memory.__isGlobal;
pub const __isShared = memory.__isShared;
pub const __isConstant = memory.__isConstant;
pub const __isLocal = memory.__isLocal;
pub const __ldg_u32 = memory.__ldg_u32;

// Time
pub const clock = time.clock;
pub const clock64 = time.clock64;
pub const globaltimer = time.globaltimer;
pub const __nanosleep = time.__nanosleep;
pub const __clock = time.__clock;
pub const __clock64 = time.__clock64;
pub const wall_clock64 = time.wall_clock64;

// Inline PTX
pub const inlinePtx = inline_ptx.inlinePtx;

// Tiles
pub const Tile = tile.Tile;
pub const TileOptions = tile.TileOptions;

// Tensor maps
pub const TensorMap = tensor_map.TensorMap;
pub const TensorMapMut = tensor_map.TensorMapMut;

// Barriers in shared memory
pub const Mbarrier = mbarrier.Mbarrier;

// Pipelines
pub const Pipeline = pipeline.Pipeline;
pub const PipelineOptions = pipeline.PipelineOptions;
