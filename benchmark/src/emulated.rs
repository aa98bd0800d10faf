//! The context for the parts of the benchmark that count instructions.

use std::sync::Arc;

use zigkernel::cudarc::driver::CudaContext;

use crate::Result;

/// Fails on a GPU, which counts nothing.
pub(crate) fn context() -> Result<Arc<CudaContext>> {
    let context = zigkernel::context(0)?;
    if !zigkernel::is_emulated(&context) {
        return Err("only the emulator counts instructions; set ZIGKERNEL_DEVICE=emulator".into());
    }
    Ok(context)
}
