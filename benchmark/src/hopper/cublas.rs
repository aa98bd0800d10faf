//! cuBLAS, where it is installed.

use std::ffi::c_void;

use libloading::Library;
use zigkernel::cudarc::driver::CudaStream;
use zigkernel::cudarc::driver::sys::CUstream;

use crate::Result;

const NAMES: [&str; 3] = ["libcublas.so.13", "libcublas.so.12", "libcublas.so"];

// From `cublas_api.h` and `library_types.h`.
const AS_STORED: i32 = 0;
const TRANSPOSED: i32 = 1;
const BF16: i32 = 14;
const COMPUTE_F32: i32 = 68;
const DEFAULT_ALGORITHM: i32 = -1;

type Handle = *mut c_void;
#[rustfmt::skip]
type GemmEx = unsafe extern "C" fn(
    Handle, i32, i32, i32, i32, i32, // the operations, m, n and k
    &f32, u64, i32, i32, u64, i32, i32, // alpha, A and B
    &f32, u64, i32, i32, // beta and C
    i32, i32,
) -> i32;

/// A cuBLAS handle. The handle and the library stay alive until the process exits.
pub(super) struct Cublas {
    handle: Handle,
    gemm: GemmEx,
}

impl Cublas {
    pub(super) fn load(stream: &CudaStream) -> Result<Option<Self>> {
        // SAFETY: the library is NVIDIA's, and its initialisers have no preconditions.
        let Some(library) = NAMES.iter().find_map(|&name| unsafe { Library::new(name) }.ok())
        else {
            return Ok(None);
        };
        let (library, mut handle) = (Box::leak(Box::new(library)), std::ptr::null_mut());
        stream.context().bind_to_thread()?;
        // SAFETY: these are the types in `cublas_api.h`.
        unsafe {
            let create =
                library.get::<unsafe extern "C" fn(&mut Handle) -> i32>("cublasCreate_v2")?;
            let set_stream = library
                .get::<unsafe extern "C" fn(Handle, CUstream) -> i32>("cublasSetStream_v2")?;
            succeeded(create(&mut handle))?;
            succeeded(set_stream(handle, stream.cu_stream()))?;
            Ok(Some(Self { handle, gemm: *library.get("cublasGemmEx")? }))
        }
    }

    /// Computes D = A × Bᵀ on row-major matrices. cuBLAS is column-major, so it is asked for Dᵀ = B
    /// × Aᵀ.
    ///
    /// # Safety
    ///
    /// The addresses must be those of matrices with these sizes.
    pub(super) unsafe fn gemm(&self, ([a, b, d], [m, n, k]): ([u64; 3], [i32; 3])) -> Result<()> {
        // SAFETY: the caller's promise.
        #[rustfmt::skip]
        let status = unsafe {
            (self.gemm)(
                self.handle, TRANSPOSED, AS_STORED, n, m, k,
                &1.0, b, BF16, k, a, BF16, k,
                &0.0, d, BF16, n,
                COMPUTE_F32, DEFAULT_ALGORITHM,
            )
        };
        succeeded(status)
    }
}

fn succeeded(status: i32) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(format!("cuBLAS returned status {status}").into()) }
}
