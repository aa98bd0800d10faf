#include "block.cuh"

extern "C" __global__ void __launch_bounds__(256)
reduction(const float4 *__restrict__ x, float *__restrict__ total, int n) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float4 v = x[i];
        sum += (v.x + v.y) + (v.z + v.w);
    }
    sum = block_reduce(sum, Add(), 0);
    if (threadIdx.x == 0) atomicAdd(total, sum);
}
