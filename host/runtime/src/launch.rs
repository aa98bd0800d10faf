//! The shape of a launch.

use cudarc::driver::LaunchConfig;

/// Sizes along x, y and z. A `u32` or a tuple of two or three converts into one; the rest are 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dim3 {
    /// The size along x.
    pub x: u32,
    /// The size along y.
    pub y: u32,
    /// The size along z.
    pub z: u32,
}

impl From<u32> for Dim3 {
    fn from(x: u32) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl From<(u32, u32)> for Dim3 {
    fn from((x, y): (u32, u32)) -> Self {
        Self { x, y, z: 1 }
    }
}

impl From<(u32, u32, u32)> for Dim3 {
    fn from((x, y, z): (u32, u32, u32)) -> Self {
        Self { x, y, z }
    }
}

impl Dim3 {
    pub(crate) fn axes(self) -> [u32; 3] {
        [self.x, self.y, self.z]
    }
}

/// How many threads run a kernel, and how they are grouped.
///
/// ```
/// use zigkernel::Launch;
///
/// let one_thread_each = Launch::for_elements(1_000_000);
/// let tiles = Launch::new((64, 64), (16, 16)).shared_bytes(1024);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Launch {
    pub(crate) threads: Threads,
    pub(crate) shared_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Threads {
    Exactly { grid: Dim3, block: Dim3 },
    AtLeast(usize),
}

impl Launch {
    /// A `grid` of blocks, each with `block` threads. A grid with no blocks launches nothing.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self {
            threads: Threads::Exactly { grid: grid.into(), block: block.into() },
            shared_bytes: 0,
        }
    }

    /// At least `n` threads along x, in blocks of a size that suits the kernel.
    ///
    /// The last block may have threads to spare, so the kernel must check its index. Zero elements
    /// launches nothing; more than a `u32` can index is an error at the launch.
    pub fn for_elements(n: usize) -> Self {
        Self { threads: Threads::AtLeast(n), shared_bytes: 0 }
    }

    /// Gives each block this much dynamic shared memory.
    pub fn shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }
}

impl From<LaunchConfig> for Launch {
    fn from(config: LaunchConfig) -> Self {
        Self::new(config.grid_dim, config.block_dim).shared_bytes(config.shared_mem_bytes)
    }
}
