#include "block.cuh"

constexpr int THREADS = 256;

extern "C" __global__ void __launch_bounds__(256)
layer_norm(const float4 *__restrict__ x, float4 *__restrict__ y, const float4 *__restrict__ gain,
           const float4 *__restrict__ bias, int width) {
    size_t row = (size_t)blockIdx.x * width;
    const float4 *in = x + row;
    float4 *out = y + row;
    float share = 0.25f / width;

    float sum = 0;
    for (int i = threadIdx.x; i < width; i += THREADS) {
        float4 v = in[i];
        sum += v.x + v.y + v.z + v.w;
    }
    float mean = block_reduce(sum, Add(), 0) * share;

    float squares = 0;
    for (int i = threadIdx.x; i < width; i += THREADS) {
        float4 v = in[i];
        v = make_float4(v.x - mean, v.y - mean, v.z - mean, v.w - mean);
        squares += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
    }
    float scale = rsqrtf(block_reduce(squares, Add(), 0) * share + 1e-5f);

    for (int i = threadIdx.x; i < width; i += THREADS) {
        float4 v = in[i], g = gain[i], b = bias[i];
        out[i] = make_float4((v.x - mean) * scale * g.x + b.x, (v.y - mean) * scale * g.y + b.y,
                             (v.z - mean) * scale * g.z + b.z, (v.w - mean) * scale * g.w + b.w);
    }
}
