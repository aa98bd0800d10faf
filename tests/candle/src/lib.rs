//! A kernel as an operation on candle's tensors.

use candle_core::{CpuStorage, CudaStorage, Error, InplaceOp2, Layout, Result, Tensor, bail};
use zigkernel::Launch;

pub mod kernels {
    zigkernel::include_kernels!();
}

pub struct Saxpy {
    /// From `kernels::blas::load(device.as_cuda_device()?.cuda_stream().context())`.
    pub module: kernels::blas::Module,
    pub a: f32,
}

impl InplaceOp2 for Saxpy {
    fn name(&self) -> &'static str {
        "saxpy"
    }

    fn cpu_fwd(&self, _: &mut CpuStorage, _: &Layout, _: &CpuStorage, _: &Layout) -> Result<()> {
        bail!("saxpy needs tensors on a GPU")
    }

    fn cuda_fwd(
        &self,
        y: &mut CudaStorage,
        ys: &Layout,
        x: &CudaStorage,
        xs: &Layout,
    ) -> Result<()> {
        // A tensor is a window on its storage.
        let (Some(xs), Some(ys)) = (xs.contiguous_offsets(), ys.contiguous_offsets()) else {
            bail!("saxpy needs contiguous tensors")
        };
        let stream = y.device.cuda_stream();
        let x = x.as_cuda_slice::<f32>()?.slice(xs.0..xs.1);
        let mut y = y.as_cuda_slice_mut::<f32>()?.slice_mut(ys.0..ys.1);
        let (launch, n) = (Launch::for_elements(y.len()), u32::try_from(y.len())?);
        self.module.saxpy(&stream, launch, self.a, &x, &mut y, n).map_err(Error::wrap)
    }
}

pub fn add_scaled(y: &Tensor, x: &Tensor, saxpy: &Saxpy) -> Result<()> {
    y.inplace_op2(x, saxpy)
}
