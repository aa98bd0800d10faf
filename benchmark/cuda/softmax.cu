#include "block.cuh"

constexpr int THREADS = 256;

extern "C" __global__ void __launch_bounds__(256)
softmax(const float4 *__restrict__ x, float4 *__restrict__ y, int width) {
    size_t row = (size_t)blockIdx.x * width;
    const float4 *in = x + row;
    float4 *out = y + row, own[4];

    float most = -INFINITY;
#pragma unroll
    for (int step = 0; step < 4; step++) {
        int i = threadIdx.x + step * THREADS;
        float4 v = own[step] = i < width ? in[i] : make_float4(-INFINITY, -INFINITY, -INFINITY, -INFINITY);
        most = fmaxf(most, fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
    }
    most = block_reduce(most, Max(), -INFINITY);

    float sum = 0;
#pragma unroll
    for (float4 &v : own) {
        v = make_float4(expf(v.x - most), expf(v.y - most), expf(v.z - most), expf(v.w - most));
        sum += v.x + v.y + v.z + v.w;
    }
    float scale = 1 / block_reduce(sum, Add(), 0);

#pragma unroll
    for (int step = 0; step < 4; step++) {
        int i = threadIdx.x + step * THREADS;
        float4 v = own[step];
        if (i < width) out[i] = make_float4(v.x * scale, v.y * scale, v.z * scale, v.w * scale);
    }
}
