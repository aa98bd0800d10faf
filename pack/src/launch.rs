//! One launch of a kernel whose parameters are a buffer followed by any number of small values.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zigkernel::cudarc::driver::sys::CUdeviceptr;
use zigkernel::cudarc::driver::{
    CudaContext, CudaModule, DriverError, LaunchConfig, PushKernelArg, result,
};
use zigkernel::cudarc::nvrtc::Ptx;

/// All that a launch depends on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Launch {
    /// The module's source.
    pub ptx: String,
    /// The kernel's name in the module.
    pub kernel: String,
    /// The launch configuration.
    pub shape: Shape,
    /// The kernel's first argument.
    pub buffer: Buffer,
    /// The remaining arguments. The driver reads as many bytes of each as the parameter has.
    pub values: Vec<u32>,
}

/// A one-dimensional launch configuration.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shape {
    /// The number of blocks in the grid.
    pub blocks: u32,
    /// The number of threads per block.
    pub threads: u32,
    /// The bytes of dynamic shared memory per block.
    pub shared_bytes: u32,
}

/// The state of a buffer before the launch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Buffer {
    /// It holds these bytes.
    Filled(#[serde(with = "serde_bytes")] Vec<u8>),
    /// It has this many bytes, which nothing has written.
    Unwritten(usize),
    /// It had this many bytes, and has been freed.
    Freed(usize),
}

/// How a launch ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// The launch completed, with these bytes in the buffer. Empty unless it was
    /// [`Buffer::Filled`].
    Ended(#[serde(with = "serde_bytes")] Vec<u8>),
    /// The launch failed, with the emulator's report or the driver's error.
    Faulted(String),
}

impl Shape {
    /// A grid with no dynamic shared memory.
    pub fn new(blocks: u32, threads: u32) -> Self {
        Self { blocks, threads, shared_bytes: 0 }
    }
}

impl From<Shape> for LaunchConfig {
    fn from(Shape { blocks, threads, shared_bytes }: Shape) -> Self {
        Self {
            grid_dim: (blocks, 1, 1),
            block_dim: (threads, 1, 1),
            shared_mem_bytes: shared_bytes,
        }
    }
}

impl Launch {
    /// Loads the PTX, which the driver compiles.
    pub fn load(&self, context: &Arc<CudaContext>) -> Result<Arc<CudaModule>, DriverError> {
        context.load_module(Ptx::from_src(&self.ptx))
    }

    /// Runs the kernel from `module` and waits for it. On a GPU, a fault leaves the context
    /// unusable.
    ///
    /// # Safety
    ///
    /// The kernel must take these arguments. It may overwrite any device memory of the context.
    pub unsafe fn run(&self, context: &Arc<CudaContext>, module: &Arc<CudaModule>) -> Outcome {
        let mut bytes = Vec::new();
        let ran = zigkernel_emulator::catch_fault(|| {
            // SAFETY: the caller's promise.
            bytes = unsafe { self.try_run(context, module) }?;
            Ok::<(), DriverError>(())
        });
        match ran {
            Ok(()) => Outcome::Ended(bytes),
            Err((_, Some(fault))) => Outcome::Faulted(fault.to_string()),
            Err((error, None)) => Outcome::Faulted(format!("{:?}", error.0)),
        }
    }

    /// # Safety
    ///
    /// As for [`Self::run`].
    unsafe fn try_run(
        &self,
        context: &Arc<CudaContext>,
        module: &Arc<CudaModule>,
    ) -> Result<Vec<u8>, DriverError> {
        let (stream, function) = (context.default_stream(), module.load_function(&self.kernel)?);
        context.bind_to_thread()?;
        let address = self.buffer.create()?;
        let mut builder = stream.launch_builder(&function);
        builder.arg(&address);
        for value in &self.values {
            builder.arg(value);
        }
        // SAFETY: the caller's promise.
        unsafe { builder.launch(self.shape.into()) }?;
        stream.synchronize()?;
        // SAFETY: the address is from `create`, and the kernel has ended.
        unsafe { self.buffer.finish(address) }
    }
}

impl Buffer {
    /// Allocates directly, because cudarc's buffers come from a pool, which would hide a use after
    /// free from a sanitizer.
    fn create(&self) -> Result<CUdeviceptr, DriverError> {
        let len = match self {
            Self::Filled(bytes) => bytes.len(),
            Self::Unwritten(len) | Self::Freed(len) => *len,
        };
        // SAFETY: the copy fills just the allocation, and the host never uses a freed one.
        unsafe {
            let address = result::malloc_sync(len)?;
            match self {
                Self::Filled(bytes) => result::memcpy_htod_sync(address, bytes)?,
                Self::Unwritten(_) => {}
                Self::Freed(_) => result::free_sync(address)?,
            }
            Ok(address)
        }
    }

    /// Frees the buffer, and returns its contents if it was `Filled`.
    ///
    /// # Safety
    ///
    /// `address` must be from [`Self::create`], and no longer in use.
    unsafe fn finish(&self, address: CUdeviceptr) -> Result<Vec<u8>, DriverError> {
        let mut contents = Vec::new();
        if let Self::Filled(bytes) = self {
            contents.resize(bytes.len(), 0);
            // SAFETY: the allocation has that length.
            unsafe { result::memcpy_dtoh_sync(&mut contents, address) }?;
        }
        if !matches!(self, Self::Freed(_)) {
            // SAFETY: the caller's promise.
            unsafe { result::free_sync(address) }?;
        }
        Ok(contents)
    }
}
