/* A driver with one GPU that accepts everything and runs nothing, so that only the host's own work
   is left to count. A function ignores the arguments that it does not name. */

#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifndef VERSION
#define VERSION 13000
#endif
#ifndef CAPABILITY
#define CAPABILITY 90
#endif

#define DOES_NOTHING(name) int name(void) { return 0; }
#define GIVES(name, type, value) int name(type *out) { *out = value; return 0; }

static _Thread_local size_t current;

GIVES(cuDriverGetVersion, int, VERSION)
GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceGet, int, 0)
GIVES(cuDevicePrimaryCtxRetain, size_t, 0x1000)
GIVES(cuCtxGetCurrent, size_t, current)
GIVES(cuStreamCreate, size_t, 0x2000)
GIVES(cuEventCreate, size_t, 0x3000)
GIVES(cuModuleLoadDataEx, size_t, 0x4000)
GIVES(cuModuleGetFunction, size_t, 0x5000)
GIVES(cuModuleGetGlobal_v2, size_t, 0x6000)
GIVES(cuMemAlloc_v2, size_t, 0x7000)
GIVES(cuMemAllocManaged, size_t, 0x8000)
GIVES(cuCtxCreate_v2, size_t, 0x1100)

DOES_NOTHING(cuInit)
DOES_NOTHING(cuGetErrorString)
DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuCtxSynchronize)
DOES_NOTHING(cuStreamDestroy_v2)
DOES_NOTHING(cuStreamSynchronize)
DOES_NOTHING(cuStreamWaitEvent)
DOES_NOTHING(cuEventDestroy_v2)
DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventSynchronize)
DOES_NOTHING(cuCtxDestroy_v2)
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuMemFree_v2)
DOES_NOTHING(cuMemsetD8Async)
DOES_NOTHING(cuMemcpyDtoDAsync_v2)
DOES_NOTHING(cuThreadExchangeStreamCaptureMode)

#ifdef CUBIN_STATUS
/* Says what it is given, and answers a cubin with that status. */
int cuModuleLoadData(size_t *out, const char *image) {
    int is_cubin = memcmp(image, "\177ELF", 4) == 0;
    printf("given %s\n", is_cubin ? "a cubin" : "PTX");
    *out = 0x4000;
    return is_cubin ? CUBIN_STATUS : 0;
}
#else
GIVES(cuModuleLoadData, size_t, 0x4000)
#endif

#ifdef TIMED
/* A launch takes a millisecond for each block along x. */
static unsigned last_grid;

GIVES(cuEventElapsedTime, float, last_grid)

int cuDeviceGetName(char *name) {
    strcpy(name, "Timed GPU");
    return 0;
}

int cuLaunchKernel(size_t function, unsigned grid) {
    (void)function;
    last_grid = grid;
    return 0;
}
#else
GIVES(cuEventElapsedTime, float, 1.5f)
GIVES(cuDeviceGetName, char, 0)
DOES_NOTHING(cuLaunchKernel)
#endif

/* Work is in flight for as long as the working folder has a file called `busy`. */
int cuEventQuery(void) {
    return access("busy", F_OK) == 0 ? 600 : 0; /* CUDA_ERROR_NOT_READY */
}

int cuMemPrefetchAsync(size_t address, size_t len, int device) {
    (void)address, (void)len;
    return printf("prefetched to device %d\n", device) < 0;
}

int cuStreamIsCapturing(size_t stream, int *status) {
    (void)stream;
    return *status = 0;
}

int cuCtxSetCurrent(size_t context) {
    current = context;
    return 0;
}

int cuMemcpyDtoHAsync_v2(void *to, size_t from, size_t len) {
    (void)from;
    memset(to, 0, len);
    return 0;
}

int cuOccupancyMaxPotentialBlockSize(int *grid, int *block) {
    *grid = *block = 128;
    return 0;
}

int cuFuncGetAttribute(int *out, int attribute) {
    *out = attribute == 0 ? 1024 : 0; /* MAX_THREADS_PER_BLOCK */
    return 0;
}

int cuDeviceGetAttribute(int *out, int attribute) {
    /* By CU_DEVICE_ATTRIBUTE_…: the limits on a launch, the capability, managed memory, and shared memory
       by opting in. */
    static const int values[256] = {
        [1] = 1024, 1024, 1024, 64, 0x7fffffff, 65535, 65535, 48 << 10,
        [75] = CAPABILITY / 10, CAPABILITY % 10,
        [83] = 1, [89] = 1,
        [97] = 227 << 10,
    };
    *out = values[attribute & 255];
    return 0;
}
