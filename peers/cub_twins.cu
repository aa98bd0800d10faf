// CUB's counterpart of each of our algorithms, with CUB's defaults. All have one signature, and return a `cudaError_t`.
// With a null `scratch`, each only writes the scratch size that it needs to `bytes`.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#define TWIN(name, In, In2, Out, Out2) \
    extern "C" int name(void *scratch, size_t *bytes, In *in, In2 *in2, Out *out, Out2 *out2, int count)

TWIN(sum, float, void, float, void) { return cub::DeviceReduce::Sum(scratch, *bytes, in, out, count); }

TWIN(arg_max, float, void, float, long long) { return cub::DeviceReduce::ArgMax(scratch, *bytes, in, out, out2, count); }

TWIN(inclusive_sum, unsigned, void, unsigned, void) { return cub::DeviceScan::InclusiveSum(scratch, *bytes, in, out, count); }

TWIN(select_flagged, unsigned, unsigned char, unsigned, long long) {
    return cub::DeviceSelect::Flagged(scratch, *bytes, in, in2, out, out2, count);
}

TWIN(byte_histogram, unsigned char, void, unsigned, void) {
    return cub::DeviceHistogram::HistogramEven(scratch, *bytes, in, out, 257, 0, 256, count);
}

TWIN(float_histogram, float, void, unsigned, void) {
    return cub::DeviceHistogram::HistogramEven(scratch, *bytes, in, out, 257, 0.0f, 1.0f, count);
}

TWIN(sort, unsigned, void, unsigned, void) { return cub::DeviceRadixSort::SortKeys(scratch, *bytes, in, out, count); }

TWIN(sort_pairs, unsigned, unsigned, unsigned, unsigned) {
    return cub::DeviceRadixSort::SortPairs(scratch, *bytes, in, out, in2, out2, count);
}
