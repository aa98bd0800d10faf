use zigkernel::Launch;
use zigkernel::cudarc::driver::{CudaSlice, CudaStream};
use zigkernel_tests::kernels::faults::Module;

fn launch(module: &Module, stream: &CudaStream, values: &CudaSlice<f32>) {
    _ = unsafe { module.global(stream, Launch::new(1, 1), &mut values.as_view(), 0) };
}

fn main() {}
