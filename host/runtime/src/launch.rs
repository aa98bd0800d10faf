//! The shape of a launch.

use cudarc::driver::LaunchConfig;

/// Sizes along x, y and z. Converts from a `u32` or a tuple of two or three; missing sizes are 1.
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
    #[inline]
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
/// let pixels = Launch::for_elements_2d(1920, 1080).block((16, 16));
/// let tiles = Launch::new((64, 64), (16, 16)).shared_bytes(1024);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Launch {
    pub(crate) grid: Grid,
    pub(crate) block: Block,
    pub(crate) shared_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Grid {
    Blocks(Dim3),
    Covering { elements: [usize; 3], axes: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Block {
    Exactly(Dim3),
    Default,
    ByOccupancy,
}

impl Launch {
    /// A `grid` of blocks, each with `block` threads. A grid with no blocks launches nothing.
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self {
            grid: Grid::Blocks(grid.into()),
            block: Block::Exactly(block.into()),
            shared_bytes: 0,
        }
    }

    /// At least `n` threads along x, in blocks of a size that suits the kernel.
    ///
    /// The last block may have threads to spare, so the kernel must check its index. Zero elements
    /// launches nothing; more than a `u32` can index is an error at the launch.
    #[inline]
    pub fn for_elements(n: usize) -> Self {
        Self::covering([n, 1, 1], 1)
    }

    /// As [`for_elements`](Self::for_elements), along x and y.
    #[inline]
    pub fn for_elements_2d(width: usize, height: usize) -> Self {
        Self::covering([width, height, 1], 2)
    }

    /// As [`for_elements`](Self::for_elements), along x, y and z.
    #[inline]
    pub fn for_elements_3d(width: usize, height: usize, depth: usize) -> Self {
        Self::covering([width, height, depth], 3)
    }

    #[inline]
    fn covering(elements: [usize; 3], axes: u8) -> Self {
        Self { grid: Grid::Covering { elements, axes }, block: Block::Default, shared_bytes: 0 }
    }

    /// Uses blocks of this size. A launch for a number of elements still covers them all.
    pub fn block(self, block: impl Into<Dim3>) -> Self {
        Self { block: Block::Exactly(block.into()), ..self }
    }

    /// Uses the block size that keeps the most threads resident, according to the driver's occupancy API.
    /// The choice accounts for the kernel's registers, its launch bounds and the shared memory.
    #[inline]
    pub fn block_by_occupancy(self) -> Self {
        Self { block: Block::ByOccupancy, ..self }
    }

    /// Gives each block this much dynamic shared memory, up to the device's maximum.
    #[inline]
    pub fn shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }
}

impl Grid {
    /// A block of at most `threads`, with a whole warp along x so that its accesses coalesce.
    #[inline]
    pub(crate) fn arrange(self, threads: u32) -> [u32; 3] {
        let (width, rows) = (threads.min(32), (threads / 32).max(1));
        match self {
            Self::Covering { axes: 3, .. } if rows.is_multiple_of(2) => [width, rows / 2, 2],
            Self::Covering { axes: 2.., .. } => [width, rows, 1],
            _ => [threads, 1, 1],
        }
    }
}

impl From<LaunchConfig> for Launch {
    fn from(config: LaunchConfig) -> Self {
        Self::new(config.grid_dim, config.block_dim).shared_bytes(config.shared_mem_bytes)
    }
}
