#include "block.cuh"

constexpr int THREADS = 256;

extern "C" __global__ void __launch_bounds__(256)
scan(const uint4 *__restrict__ x, uint4 *__restrict__ sums, int width) {
    __shared__ unsigned carried;
    int thread = threadIdx.x;
    size_t row = (size_t)blockIdx.x * width;
    unsigned carry = 0;
    for (int start = 0; start < width; start += THREADS) {
        uint4 own = x[row + start + thread];
        own.y += own.x;
        own.z += own.y;
        own.w += own.z;
        unsigned through = carry + block_inclusive_sum(own.w), before = through - own.w;
        sums[row + start + thread] = make_uint4(own.x + before, own.y + before, own.z + before, own.w + before);
        if (thread == THREADS - 1) carried = through;
        __syncthreads();
        carry = carried;
    }
}
