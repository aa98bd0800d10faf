// The subset of the CUDA runtime that CUB, CUTLASS and cooperative groups call, built on the driver that the process has loaded.
// NVIDIA's own runtime cannot be used, because it needs private interfaces of NVIDIA's driver.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <map>
#include <string>

static CUmodule module;
static cudaLaunchConfig_t pushed;
static CUresult last_launch;

static std::map<const void *, std::string> &names() {
    static std::map<const void *, std::string> by_stub;
    return by_stub;
}

static CUfunction kernel(const void *stub) {
    CUfunction function = nullptr;
    cuModuleGetFunction(&function, module, names().at(stub).c_str());
    return function;
}

extern "C" {

int load(const char *ptx) { return cuModuleLoadData(&module, ptx); }

void **__cudaRegisterFatBinary(void *) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}
void __cudaInitModule(void **) {}
void __cudaRegisterVar(void **) {}
void __cudaRegisterFunction(void **, const void *stub, const char *name) { names()[stub] = name; }

int __cudaGetKernel(const void **out, const void *stub) {
    *out = stub;
    return 0;
}

int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream) {
    pushed = {grid, block, shared, stream};
    return 0;
}

int __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared, cudaStream_t *stream) {
    *grid = pushed.gridDim, *block = pushed.blockDim, *shared = pushed.dynamicSmemBytes, *stream = pushed.stream;
    return 0;
}

int __cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared, cudaStream_t stream) {
    return last_launch = cuLaunchKernel(kernel(stub), grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream, arguments, nullptr);
}

// The runtime API and the driver API use the same layout for launch attributes.
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *how, const void *stub, void **arguments) {
    dim3 grid = how->gridDim, block = how->blockDim;
    CUlaunchConfig config{grid.x, grid.y, grid.z, block.x, block.y, block.z, unsigned(how->dynamicSmemBytes),
                          how->stream, reinterpret_cast<CUlaunchAttribute *>(how->attrs), how->numAttrs};
    return cudaError_t(cuLaunchKernelEx(&config, kernel(stub), arguments, nullptr));
}

cudaError_t cudaFuncSetAttribute(const void *stub, cudaFuncAttribute attribute, int value) {
    return cudaError_t(cuFuncSetAttribute(kernel(stub), CUfunction_attribute(attribute), value));
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *out, const void *stub) {
    return cudaError_t(cuFuncGetAttribute(&out->ptxVersion, CU_FUNC_ATTRIBUTE_PTX_VERSION, kernel(stub)));
}

cudaError_t cudaDeviceGetAttribute(int *out, cudaDeviceAttr attribute, int device) {
    return cudaError_t(cuDeviceGetAttribute(out, CUdevice_attribute(attribute), device));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *out, const void *stub, int threads, size_t shared, unsigned) {
    return cudaError_t(cuOccupancyMaxActiveBlocksPerMultiprocessor(out, kernel(stub), threads, shared));
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t len, cudaStream_t stream) {
    return cudaError_t(cuMemsetD8Async(CUdeviceptr(to), byte, len, stream));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t len, cudaMemcpyKind, cudaStream_t stream) {
    return cudaError_t(cuMemcpyDtoDAsync(CUdeviceptr(to), CUdeviceptr(from), len, stream));
}

cudaError_t cudaGetDeviceCount(int *out) { return cudaError_t(cuDeviceGetCount(out)); }

cudaError_t cudaGetDevice(int *out) {
    *out = 0;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaError_t(last_launch); }
cudaError_t cudaPeekAtLastError() { return cudaError_t(last_launch); }
}
