//! The GPU that the emulator presents.

use crate::settings;

/// The name of the emulator's device.
pub const DEVICE_NAME: &str = "zigkernel emulator";

/// CUDA 13.0, and the newest PTX that its driver reads.
pub(crate) const DRIVER_VERSION: i32 = 13_000;
pub(crate) const PTX_VERSION: (u32, u32) = (9, 0);

pub(crate) const MEMORY: u64 = 16 << 30;
pub(crate) const MAX_THREADS: u32 = 1024;
pub(crate) const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub(crate) const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
pub(crate) const MAX_STACK: u32 = 512 << 10;
pub(crate) const MAX_PARAMS: u32 = 32_764;

/// The shared memory that a block gets without opting in to more.
pub(crate) const DEFAULT_SHARED: u32 = 48 << 10;

/// The shared memory that a block can opt in to.
pub(crate) fn max_shared() -> u32 {
    let kibibytes = match settings::get().arch.capability() {
        (7, 5) => 64,
        (7, _) => 96,
        (8, 0 | 7) => 163,
        (9..=11, _) => 227,
        _ => 99,
    };
    kibibytes << 10
}

/// The host's cores stand for multiprocessors.
pub(crate) fn multiprocessors() -> u32 {
    static CORES: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| {
        std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
    });
    *CORES
}
