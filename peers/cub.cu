// CUB's device-wide algorithms, behind C functions. Each takes device addresses, and returns a `cudaError_t`.

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

extern "C" int inclusive_sum(void *scratch, size_t *bytes, const unsigned *in, unsigned *out, int count) {
    return cub::DeviceScan::InclusiveSum(scratch, *bytes, in, out, count);
}

// With 128-bit values, each tile publishes its value and its flag separately, with fences between.
extern "C" int inclusive_sum_wide(void *scratch, size_t *bytes, const __int128 *in, __int128 *out, int count) {
    return cub::DeviceScan::InclusiveSum(scratch, *bytes, in, out, count);
}

extern "C" int sort(void *scratch, size_t *bytes, const unsigned *in, unsigned *out, int count) {
    return cub::DeviceRadixSort::SortKeys(scratch, *bytes, in, out, count);
}
