use zigkernel::cudarc::driver::*;
use zigkernel_tests::kernels::*;

fn misuse(module: &contracts::Module, stream: &CudaStream, y: &mut CudaSlice<f32>) {
    _ = module.saxpy(stream, zigkernel::Launch::new(1, 1), 2.0, &*y, y, 1);
}

fn main() {}
