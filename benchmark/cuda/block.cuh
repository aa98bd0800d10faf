// What the twins use in place of `cuda.block`. CUB has the same, but takes seconds to compile, which
// would flatter our build times. These take only whole warps along x, and operators that commute.

constexpr unsigned FULL = 0xffffffff;

struct Add {
    __device__ float operator()(float a, float b) const { return a + b; }
};

struct Max {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Op> __device__ __forceinline__ float warp_reduce(float x, Op op) {
#pragma unroll
    for (int distance = 16; distance > 0; distance /= 2) x = op(x, __shfl_xor_sync(FULL, x, distance));
    return x;
}

template <class Op> __device__ __forceinline__ float block_reduce(float x, Op op, float neutral) {
    __shared__ float totals[32], result;
    x = warp_reduce(x, op);
    if (threadIdx.x % 32 == 0) totals[threadIdx.x / 32] = x;
    __syncthreads();
    if (threadIdx.x < 32) {
        x = warp_reduce(threadIdx.x < blockDim.x / 32 ? totals[threadIdx.x] : neutral, op);
        if (threadIdx.x == 0) result = x;
    }
    __syncthreads();
    return result;
}

__device__ __forceinline__ unsigned warp_inclusive_sum(unsigned x) {
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        unsigned earlier = __shfl_up_sync(FULL, x, distance);
        if (threadIdx.x % 32 >= distance) x += earlier;
    }
    return x;
}

__device__ __forceinline__ unsigned block_inclusive_sum(unsigned x) {
    __shared__ unsigned totals[32], through[32];
    unsigned warp = threadIdx.x / 32;
    x = warp_inclusive_sum(x);
    if (threadIdx.x % 32 == 31) totals[warp] = x;
    __syncthreads();
    if (warp == 0) through[threadIdx.x] = warp_inclusive_sum(threadIdx.x < blockDim.x / 32 ? totals[threadIdx.x] : 0);
    __syncthreads();
    return warp == 0 ? x : through[warp - 1] + x;
}
