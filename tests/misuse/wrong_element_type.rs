use zigkernel::Launch;
use zigkernel::cudarc::driver::{CudaSlice, CudaStream};
use zigkernel_tests::kernels::faults::Module;

fn launch(module: &Module, stream: &CudaStream, values: &mut CudaSlice<f64>) {
    _ = unsafe { module.global(stream, Launch::new(1, 1), values, 0) };
}

fn main() {}
