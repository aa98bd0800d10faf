use zigkernel::cudarc::driver::*;
use zigkernel_tests::kernels::*;

fn misuse(stream: &std::sync::Arc<CudaStream>) {
    _ = stream.alloc_zeros::<types::shapes::Body>(1);
}

fn main() {}
