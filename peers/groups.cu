// NVIDIA's cooperative groups and `cuda::barrier`, as their guide uses them.

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>

#include <cuda/barrier>

namespace cg = cooperative_groups;

constexpr unsigned THREADS = 96;

// In each round, every word becomes its right neighbour plus one.
__global__ void shift(unsigned *words, unsigned rounds) {
    cg::grid_group grid = cg::this_grid();
    for (unsigned round = 0; round < rounds; round++) {
        unsigned next = words[(grid.thread_rank() + 1) % grid.size()];
        grid.sync();
        words[grid.thread_rank()] = next + 1;
        grid.sync();
    }
}

// Each word becomes the matching word of the next block in its cluster, plus the sum of the cluster's words.
__global__ void exchange(unsigned *words, unsigned) {
    __shared__ unsigned own[THREADS], sum;
    cg::cluster_group cluster = cg::this_cluster();
    unsigned &word = words[cg::this_grid().block_rank() * THREADS + threadIdx.x];
    own[threadIdx.x] = word;
    if (threadIdx.x == 0) sum = 0;
    cluster.sync();

    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    unsigned part = cg::reduce(warp, own[threadIdx.x], cg::plus<unsigned>());
    if (warp.thread_rank() < cluster.num_blocks()) atomicAdd(cluster.map_shared_rank(&sum, warp.thread_rank()), part);
    unsigned next = cluster.map_shared_rank(own, (cluster.block_rank() + 1) % cluster.num_blocks())[threadIdx.x];
    cluster.sync();
    word = next + sum;
}

// Each block reverses its words once in each round, through a bulk copy.
__global__ void reverse(unsigned *words, unsigned rounds) {
    __shared__ alignas(16) unsigned own[THREADS];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    cg::thread_block block = cg::this_thread_block();
    words += blockIdx.x * THREADS;
    if (threadIdx.x == 0) init(&barrier, THREADS);
    for (unsigned round = 0; round < rounds; round++) {
        cuda::ptx::fence_proxy_async();
        block.sync();
        cuda::memcpy_async(block, own, words, cuda::aligned_size_t<16>(sizeof own), barrier);
        barrier.arrive_and_wait();
        words[threadIdx.x] = own[THREADS - 1 - threadIdx.x];
    }
}

static int launch(void (*kernel)(unsigned *, unsigned), unsigned *words, unsigned blocks, unsigned rounds, cudaLaunchAttribute how) {
    cudaLaunchConfig_t config{blocks, THREADS, 0, nullptr, &how, 1};
    return cudaLaunchKernelEx(&config, kernel, words, rounds);
}

extern "C" int shift_in_grid(unsigned *words, unsigned blocks, unsigned rounds) {
    cudaLaunchAttribute how{cudaLaunchAttributeCooperative};
    how.val.cooperative = 1;
    return launch(shift, words, blocks, rounds, how);
}

extern "C" int exchange_in_cluster(unsigned *words, unsigned blocks, unsigned size) {
    cudaLaunchAttribute how{cudaLaunchAttributeClusterDimension};
    how.val.clusterDim = {size, 1, 1};
    return launch(exchange, words, blocks, 0, how);
}

extern "C" int reverse_in_block(unsigned *words, unsigned blocks, unsigned rounds) {
    return launch(reverse, words, blocks, rounds, {cudaLaunchAttributeIgnore});
}
