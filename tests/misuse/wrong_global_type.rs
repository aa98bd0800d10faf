use zigkernel::cudarc::driver::*;
use zigkernel_tests::kernels::*;

fn misuse(module: &globals::Module, stream: &CudaStream) {
    let _: f32 = module.globals().steps().get(stream).unwrap();
}

fn main() {}
