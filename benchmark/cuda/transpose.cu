constexpr int SIDE = 32, ROWS_AT_ONCE = 8;

extern "C" __global__ void __launch_bounds__(256)
transpose(const float *__restrict__ in, float *__restrict__ out, int rows, int columns) {
    __shared__ float tile[SIDE][SIDE + 1];
    int x = threadIdx.x, left = blockIdx.x * SIDE, top = blockIdx.y * SIDE;
#pragma unroll
    for (int step = 0; step < SIDE / ROWS_AT_ONCE; step++) {
        int y = threadIdx.y + step * ROWS_AT_ONCE;
        if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < SIDE / ROWS_AT_ONCE; step++) {
        int y = threadIdx.y + step * ROWS_AT_ONCE;
        if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
    }
}
