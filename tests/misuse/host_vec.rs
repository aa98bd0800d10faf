use zigkernel::Launch;
use zigkernel::cudarc::driver::CudaStream;
use zigkernel_tests::kernels::faults::Module;

fn launch(module: &Module, stream: &CudaStream, values: &mut Vec<f32>) {
    _ = unsafe { module.global(stream, Launch::new(1, 1), values, 0) };
}

fn main() {}
