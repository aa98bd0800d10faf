constexpr int SIDE = 128, DEPTH = 8;

__device__ __forceinline__ void eight(float (&to)[8], const float *line, int start) {
    *(float4 *)&to[0] = *(const float4 *)&line[start];
    *(float4 *)&to[4] = *(const float4 *)&line[start + 64];
}

extern "C" __global__ void __launch_bounds__(256, 2)
sgemm(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int n) {
    __shared__ __align__(16) float a_tile[DEPTH][SIDE + 4], b_tile[DEPTH][SIDE];
    unsigned thread = threadIdx.x;
    int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    int row = thread / 16 * 4, column = thread % 16 * 4;
    const float *a_next = a + ((top + thread / 2) * n + thread % 2 * 4);
    const float *b_next = b + (thread / 32 * n + left + thread % 32 * 4);
    float4 a_part = *(const float4 *)a_next, b_part = *(const float4 *)b_next;

    float sums[8][8] = {};
    for (int done = 0; done < n; done += DEPTH) {
        a_tile[thread % 2 * 4 + 0][thread / 2] = a_part.x;
        a_tile[thread % 2 * 4 + 1][thread / 2] = a_part.y;
        a_tile[thread % 2 * 4 + 2][thread / 2] = a_part.z;
        a_tile[thread % 2 * 4 + 3][thread / 2] = a_part.w;
        *(float4 *)&b_tile[thread / 32][thread % 32 * 4] = b_part;
        __syncthreads();
        if (done + DEPTH < n) {
            a_next += DEPTH;
            b_next += DEPTH * n;
            a_part = *(const float4 *)a_next;
            b_part = *(const float4 *)b_next;
        }
#pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            __align__(16) float as[8], bs[8];
            eight(as, a_tile[k], row);
            eight(bs, b_tile[k], column);
#pragma unroll
            for (int i = 0; i < 8; i++) {
#pragma unroll
                for (int j = 0; j < 8; j++) sums[i][j] += as[i] * bs[j];
            }
        }
        __syncthreads();
    }

#pragma unroll
    for (int i = 0; i < 8; i++) {
        float *to = c + ((top + row + i / 4 * 64 + i % 4) * n + left + column);
        *(float4 *)to = make_float4(sums[i][0], sums[i][1], sums[i][2], sums[i][3]);
        *(float4 *)(to + 64) = make_float4(sums[i][4], sums[i][5], sums[i][6], sums[i][7]);
    }
}
