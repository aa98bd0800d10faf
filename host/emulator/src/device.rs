//! The GPUs that the emulator presents.

use zigkernel_ptx::Arch;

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

/// What one multiprocessor can hold.
pub(crate) struct Multiprocessor {
    pub(crate) threads: u32,
    pub(crate) blocks: u32,
    pub(crate) shared: u32,
    /// What the system takes of it for each block.
    pub(crate) reserved_shared: u32,
}

pub(crate) fn multiprocessor(device: Arch) -> Multiprocessor {
    let capability = device.capability();
    let (threads, blocks, kibibytes) = match capability {
        (7, 5) => (1024, 16, 64),
        (7, _) => (2048, 32, 96),
        (8, 0) => (2048, 32, 164),
        (8, 7) => (1536, 16, 164),
        (8, 6) => (1536, 16, 100),
        (9 | 10, _) => (2048, 32, 228),
        (11, _) => (1536, 24, 228),
        _ => (1536, 24, 100),
    };
    Multiprocessor {
        threads,
        blocks,
        shared: kibibytes << 10,
        reserved_shared: if capability.0 < 8 { 0 } else { 1024 },
    }
}

/// The shared memory that a block can opt in to.
pub(crate) fn max_shared(device: Arch) -> u32 {
    multiprocessor(device).shared - multiprocessor(device).reserved_shared
}

/// The host's cores stand for multiprocessors.
pub(crate) fn multiprocessors() -> u32 {
    static CORES: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| {
        std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
    });
    settings::get().threads.unwrap_or_else(|| *CORES)
}
