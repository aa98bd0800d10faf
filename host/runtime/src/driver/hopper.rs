//! The driver's functions for clusters and tensor maps. cudarc has them only if it is built for a CUDA
//! version that has them.

use std::ffi::{c_int, c_uint, c_void};
use std::sync::LazyLock;

use cudarc::driver::DriverError;
use cudarc::driver::sys::{CUfunction, CUresult};
use libloading::Library;

/// `cuTensorMapEncodeTiled`
pub(crate) type EncodeTiled = unsafe extern "C" fn(
    map: *mut c_void,
    data_type: c_uint,
    rank: c_uint,
    address: u64,
    lens: *const u64,
    strides: *const u64,
    tile: *const u32,
    steps: *const u32,
    interleave: c_uint,
    swizzle: c_uint,
    promotion: c_uint,
    fill: c_uint,
) -> CUresult;

/// `cuOccupancyMaxActiveClusters`
pub(crate) type ActiveClusters =
    unsafe extern "C" fn(&mut c_int, CUfunction, &LaunchConfig) -> CUresult;

/// `CUlaunchConfig`
#[repr(C)]
pub(crate) struct LaunchConfig {
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) shared_bytes: u32,
    pub(crate) stream: usize,
    pub(crate) attributes: *const ClusterAttribute,
    pub(crate) attribute_count: u32,
}

/// A `CUlaunchAttribute` with the size of a cluster.
#[repr(C, align(8))]
pub(crate) struct ClusterAttribute([u32; 18]);

impl ClusterAttribute {
    pub(crate) fn new(size: [u32; 3]) -> Self {
        const CLUSTER_DIMENSION: u32 = 4;
        let mut words = [0; 18];
        words[0] = CLUSTER_DIMENSION;
        words[2..5].copy_from_slice(&size);
        Self(words)
    }
}

/// All of these may be used only once there is a context.
pub(crate) static ENCODE_TILED: LazyLock<Result<EncodeTiled, DriverError>> =
    // SAFETY: that is its type in `cuda.h`.
    LazyLock::new(|| unsafe { find("cuTensorMapEncodeTiled") });

pub(crate) static ACTIVE_CLUSTERS: LazyLock<Result<ActiveClusters, DriverError>> =
    // SAFETY: as above.
    LazyLock::new(|| unsafe { find("cuOccupancyMaxActiveClusters") });

/// `cuFuncSetAttribute`, for an attribute that cudarc may not know.
pub(crate) type SetAttribute = unsafe extern "C" fn(CUfunction, c_uint, c_int) -> CUresult;

pub(crate) static SET_ATTRIBUTE: LazyLock<Result<SetAttribute, DriverError>> =
    // SAFETY: as above.
    LazyLock::new(|| unsafe { find("cuFuncSetAttribute") });

/// # Safety
///
/// `F` must be the type of the driver's function.
unsafe fn find<F: Copy>(symbol: &str) -> Result<F, DriverError> {
    // Search in cudarc's order, so as to find the same driver as cudarc.
    let names = if cfg!(windows) { &["nvcuda.dll"][..] } else { &["libcuda.so", "libcuda.so.1"] };
    // SAFETY: it has been loaded already, and is never unloaded. The type is the caller's promise.
    let found = unsafe {
        let library = names.iter().find_map(|&name| Library::new(name).ok());
        library.and_then(|library| Some(*library.get::<F>(symbol).ok()?))
    };
    found.ok_or(DriverError(CUresult::CUDA_ERROR_NOT_SUPPORTED))
}
