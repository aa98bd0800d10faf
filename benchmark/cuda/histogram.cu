extern "C" __global__ void __launch_bounds__(256)
histogram(const uint4 *__restrict__ data, unsigned *__restrict__ bins, int n) {
    __shared__ unsigned counts[256];
    int thread = threadIdx.x;
    counts[thread] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + thread; i < n; i += gridDim.x * blockDim.x) {
        uint4 four = data[i];
        unsigned words[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (unsigned word : words) {
#pragma unroll
            for (int byte = 0; byte < 4; byte++) atomicAdd(&counts[word >> 8 * byte & 0xff], 1);
        }
    }
    __syncthreads();
    atomicAdd(&bins[thread], counts[thread]);
}
