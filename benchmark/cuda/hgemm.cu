// Only the size of an element matters here, and cuda_fp16.h would slow nvcc down.
using Half = unsigned short;

constexpr int SIDE = 128, DEPTH = 32;

__shared__ __align__(16) Half a_tiles[2][SIDE][DEPTH + 8], b_tiles[2][SIDE][DEPTH + 8];

__device__ __forceinline__ void cp_async(Half *to, const Half *from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((unsigned)__cvta_generic_to_shared(to)), "l"(from));
}

__device__ __forceinline__ void ldmatrix(unsigned (&d)[4], const Half *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(d[0]), "=r"(d[1]), "=r"(d[2]), "=r"(d[3])
                 : "r"((unsigned)__cvta_generic_to_shared(row)));
}

__device__ __forceinline__ void mma(float (&c)[4], const unsigned (&a)[4], const unsigned *b) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__device__ __forceinline__ void fetch(int stage, const Half *a, const Half *b, int n) {
#pragma unroll
    for (int half = 0; half < SIDE; half += 64) {
        int row = half + threadIdx.x / 4, column = threadIdx.x % 4 * 8;
        cp_async(&a_tiles[stage][row][column], a + (row * n + column));
        cp_async(&b_tiles[stage][row][column], b + (row * n + column));
    }
    asm volatile("cp.async.commit_group;");
}

extern "C" __global__ void __launch_bounds__(256, 2)
hgemm(const Half *__restrict__ a, const Half *__restrict__ b, float *__restrict__ c, int n) {
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    int top = blockIdx.y * SIDE, left = blockIdx.x * SIDE;
    int row = warp / 4 * 64, column = warp % 4 * 32;
    const Half *a_rows = a + top * n, *b_rows = b + left * n;

    float sums[4][4][4] = {};
    fetch(0, a_rows, b_rows, n);
    for (int done = 0; done < n; done += DEPTH) {
        int stage = done / DEPTH % 2;
        asm volatile("cp.async.wait_group 0;");
        __syncthreads();
        if (done + DEPTH < n) fetch(stage ^ 1, a_rows + (done + DEPTH), b_rows + (done + DEPTH), n);
#pragma unroll
        for (int k = 0; k < DEPTH; k += 16) {
            unsigned as[4], bs[2][4];
#pragma unroll
            for (int j = 0; j < 2; j++) ldmatrix(bs[j], &b_tiles[stage][column + 16 * j + lane / 16 * 8 + lane % 8][k + lane / 8 % 2 * 8]);
#pragma unroll
            for (int i = 0; i < 4; i++) {
                ldmatrix(as, &a_tiles[stage][row + 16 * i + lane % 16][k + lane / 16 * 8]);
#pragma unroll
                for (int j = 0; j < 4; j++) mma(sums[i][j], as, &bs[j / 2][j % 2 * 2]);
            }
        }
    }

#pragma unroll
    for (int i = 0; i < 4; i++) {
#pragma unroll
        for (int j = 0; j < 4; j++) {
            float *to = c + ((top + row + 16 * i + lane / 4) * n + left + column + 8 * j + lane % 4 * 2);
            *(float2 *)to = make_float2(sums[i][j][0], sums[i][j][1]);
            *(float2 *)(to + 8 * n) = make_float2(sums[i][j][2], sums[i][j][3]);
        }
    }
}
