// CUTLASS's warp-specialised GEMM, D = A·B in bf16, with each layout of shared memory that `wgmma` reads.

#define CUTLASS_ENABLE_DIRECT_CUDA_DRIVER_CALL 1

#include <cutlass/cutlass.h>

#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
#include <cutlass/util/packed_stride.hpp>

using namespace cute;
using Bf16 = cutlass::bfloat16_t;
using Rows = cutlass::layout::RowMajor;
using Columns = cutlass::layout::ColumnMajor;
using Sm90 = cutlass::arch::Sm90;
using TensorOp = cutlass::arch::OpClassTensorOp;

template <class Tile, class Cluster>
using Epilogue = typename cutlass::epilogue::collective::CollectiveBuilder<
    Sm90, TensorOp, Tile, Cluster, cutlass::epilogue::collective::EpilogueTileAuto, float, float, void, Rows, 8, Bf16,
    Rows, 8, cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;

template <class OrderA, class OrderB, class Tile, class Cluster>
using Mainloop = typename cutlass::gemm::collective::CollectiveBuilder<
    Sm90, TensorOp, Bf16, OrderA, 8, Bf16, OrderB, 8, float, Tile, Cluster, cutlass::gemm::collective::StageCount<4>,
    cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;

// CUTLASS's builder picks the widest swizzle that fits. This is the builder's mainloop with other layouts.
template <class Built, class AtomA, class AtomB>
using WithLayouts = cutlass::gemm::collective::CollectiveMma<
    typename Built::DispatchPolicy, typename Built::TileShape, Bf16, typename Built::StrideA, Bf16,
    typename Built::StrideB, typename Built::TiledMma, typename Built::GmemTiledCopyA, AtomA, void, identity,
    typename Built::GmemTiledCopyB, AtomB, void, identity>;

template <class OrderA, class OrderB, class Tile, class Cluster, class AtomA, class AtomB>
static int multiply(const Bf16 *a, const Bf16 *b, Bf16 *d, int m, int n, int k, int multiprocessors) {
    using Kernel = cutlass::gemm::kernel::GemmUniversal<
        Shape<int, int, int>, WithLayouts<Mainloop<OrderA, OrderB, Tile, Cluster>, AtomA, AtomB>, Epilogue<Tile, Cluster>>;
    auto stride_a = cutlass::make_cute_packed_stride(typename Kernel::StrideA{}, {m, k, 1});
    auto stride_b = cutlass::make_cute_packed_stride(typename Kernel::StrideB{}, {n, k, 1});
    auto stride_d = cutlass::make_cute_packed_stride(typename Kernel::StrideD{}, {m, n, 1});
    typename Kernel::Arguments arguments{cutlass::gemm::GemmUniversalMode::kGemm,
                                         {m, n, k},
                                         {a, stride_a, b, stride_b},
                                         {{1.0f, 0.0f}, nullptr, stride_d, d, stride_d},
                                         {0, multiprocessors}};
    return int(cutlass::gemm::device::GemmUniversalAdapter<Kernel>()(arguments));
}

#define GEMM(name, OrderA, OrderB, n, ClusterM, ClusterN, AtomA, AtomB)                                      \
    extern "C" int name(const Bf16 *a, const Bf16 *b, Bf16 *d, int rows, int columns, int depth, int sms) {  \
        return multiply<OrderA, OrderB, Shape<_128, Int<n>, _64>, Shape<Int<ClusterM>, Int<ClusterN>, _1>,   \
                        GMMA::AtomA<Bf16>, GMMA::AtomB<Bf16>>(a, b, d, rows, columns, depth, sms);           \
    }

// This one is also the counterpart of the benchmark's GEMM.
GEMM(rows_by_columns, Rows, Columns, 256, 2, 1, Layout_K_SW128_Atom, Layout_K_SW128_Atom)
#ifndef ONLY_TWIN
GEMM(rows_by_rows, Rows, Rows, 128, 1, 2, Layout_K_SW64_Atom, Layout_MN_SW128_Atom)
GEMM(columns_by_columns, Columns, Columns, 64, 2, 2, Layout_MN_SW64_Atom, Layout_K_SW32_Atom)
GEMM(columns_by_rows, Columns, Rows, 64, 1, 1, Layout_MN_SW32_Atom, Layout_MN_INTER_Atom)
GEMM(unswizzled, Rows, Columns, 64, 1, 1, Layout_K_INTER_Atom, Layout_K_INTER_Atom)
#endif
