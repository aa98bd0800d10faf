use zigkernel::cudarc::driver::*;
use zigkernel_tests::kernels::*;

fn misuse(_: &CudaStream) {
    _ = types::shapes::Mode(2);
}

fn main() {}
