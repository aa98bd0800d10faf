use zigkernel::cudarc::driver::*;
use zigkernel_tests::kernels::*;

fn misuse(address: sys::CUdeviceptr, _: contracts::Module) {
    _ = zigkernel::RawBuffer::<f32>::new(address, 1);
}

fn main() {}
