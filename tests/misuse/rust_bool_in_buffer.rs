use zigkernel::cudarc::driver::*;
use zigkernel_tests::kernels::*;

fn misuse(module: &parameters::Module, stream: &CudaStream, flags: &mut CudaSlice<bool>) {
    _ = unsafe { module.negate(stream, zigkernel::Launch::new(1, 1), flags, 0) };
}

fn main() {}
