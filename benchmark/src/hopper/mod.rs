//! A GEMM and flash attention for Hopper. The GEMM's baseline is CUTLASS without a GPU, and cuBLAS
//! on one.

mod attention;
mod cublas;
mod cutlass;
mod gemm;
mod tensor;
mod timing;

pub(crate) use cutlass::report;
pub(crate) use timing::report as report_times;

/// The default stream, unless its device lacks `wgmma`.
#[cfg(test)]
fn stream() -> crate::Result<Option<std::sync::Arc<zigkernel::cudarc::driver::CudaStream>>> {
    let context = zigkernel::context(0)?;
    let is_hopper = context.compute_capability()? == (9, 0);
    if !is_hopper {
        eprintln!("skipped: this device is not sm_90");
    }
    Ok(is_hopper.then(|| context.default_stream()))
}
