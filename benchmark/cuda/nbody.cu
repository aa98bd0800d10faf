constexpr int THREADS = 256;
constexpr float SOFTENING = 0.01f;

extern "C" __global__ void __launch_bounds__(256)
nbody(const float4 *__restrict__ bodies, float4 *__restrict__ accelerations, int n) {
    __shared__ float4 tile[THREADS];
    int thread = threadIdx.x, first = blockIdx.y * n, index = first + blockIdx.x * THREADS + thread;
    float4 own = bodies[index];
    float x = 0, y = 0, z = 0;
    for (int start = 0; start < n; start += THREADS) {
        tile[thread] = bodies[first + start + thread];
        __syncthreads();
#pragma unroll 32
        for (int j = 0; j < THREADS; j++) {
            float4 other = tile[j];
            float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
            float inverse = rsqrtf(SOFTENING + dx * dx + dy * dy + dz * dz);
            float pull = other.w * inverse * inverse * inverse;
            x += dx * pull;
            y += dy * pull;
            z += dz * pull;
        }
        __syncthreads();
    }
    accelerations[index] = make_float4(x, y, z, 0);
}
