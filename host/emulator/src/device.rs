//! The GPUs that the emulator presents.

use zigkernel_profile::Multiprocessor;
use zigkernel_ptx::Arch;

/// The name of the emulator's device.
pub const DEVICE_NAME: &str = "zigkernel emulator";

pub(crate) const MEMORY: u64 = 16 << 30;
pub(crate) const MAX_THREADS: u32 = 1024;
pub(crate) const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub(crate) const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
/// The registers of one multiprocessor.
pub(crate) const REGISTERS: u32 = 64 << 10;
/// The blocks that a cluster can have without opting in to more.
pub(crate) const PORTABLE_CLUSTER: u32 = 8;
pub(crate) const MAX_STACK: u32 = 512 << 10;
pub(crate) const MAX_CONSTANTS: u32 = 64 << 10;

/// The maximum size of a kernel's parameters in bytes, before PTX 8.1 and from 8.1 on.
pub(crate) const MAX_PARAMS_AT_FIRST: u32 = 4352;
pub(crate) const MAX_PARAMS: u32 = 32_764;

/// The shared memory that a block gets without opting in to more.
pub(crate) const DEFAULT_SHARED: u32 = 48 << 10;

/// The shared memory that a block can opt in to.
pub(crate) fn max_shared(device: Arch) -> u32 {
    let multiprocessor = Multiprocessor::of(device);
    multiprocessor.shared - multiprocessor.reserved_shared
}
