//! CUDA's device functions for Zig kernels, under CUDA's names and with CUDA's meanings.

const barrier = @import("barrier.zig");
const bits = @import("bits.zig");
const convert = @import("convert.zig");
const math = @import("math.zig");
const memory = @import("memory.zig");
const position = @import("position.zig");
const sigmoid = @import("float/sigmoid.zig");
const time = @import("time.zig");

pub const debug = @import("debug.zig");
/// The build makes this every kernel's panic handler.
pub const panic = @import("panic.zig");

pub const Dim3 = position.Dim3;
pub const threadIdx = position.threadIdx;
pub const blockIdx = position.blockIdx;
pub const blockDim = position.blockDim;
pub const gridDim = position.gridDim;
pub const warpSize = position.warpSize;
pub const FULL_MASK = position.FULL_MASK;

pub const __syncthreads = barrier.__syncthreads;
pub const __syncthreads_count = barrier.__syncthreads_count;
pub const __syncthreads_and = barrier.__syncthreads_and;
pub const __syncthreads_or = barrier.__syncthreads_or;
pub const __syncwarp = barrier.__syncwarp;

pub const __byte_perm = bits.__byte_perm;
pub const __dp4a = bits.__dp4a;
pub const __dp4a_s32 = bits.__dp4a_s32;

pub const __float2int_rn = convert.__float2int_rn;
pub const __float2int_rz = convert.__float2int_rz;
pub const __float2uint_rn = convert.__float2uint_rn;
pub const __float2uint_rz = convert.__float2uint_rz;
pub const __int2float_rn = convert.__int2float_rn;
pub const __uint2float_rn = convert.__uint2float_rn;
pub const __float_as_int = convert.__float_as_int;
pub const __float_as_uint = convert.__float_as_uint;
pub const __int_as_float = convert.__int_as_float;
pub const __uint_as_float = convert.__uint_as_float;

pub const __saturatef = math.__saturatef;
pub const erff = sigmoid.erff;
pub const tanhf = sigmoid.tanhf;

pub const __ldca = memory.__ldca;
pub const __ldcg = memory.__ldcg;
pub const __ldcs = memory.__ldcs;
pub const __stwb = memory.__stwb;
pub const __stcg = memory.__stcg;
pub const __stcs = memory.__stcs;

pub const clock = time.clock;
pub const clock64 = time.clock64;
