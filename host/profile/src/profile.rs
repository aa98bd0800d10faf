//! A profile, and its part for each kernel.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use zigkernel_ptx::Arch;

use crate::counts::{Counts, with_counters};
use crate::occupancy::{Demand, Multiprocessor, Occupancy};

/// The counts of a set of launches. Its methods give totals, and its `Display` is the report.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// The kernels, in the order of their first launches.
    pub kernels: Vec<KernelProfile>,
}

/// All the launches of one kernel.
#[derive(Clone)]
#[non_exhaustive]
pub struct KernelProfile {
    /// The kernel's name in the PTX.
    pub name: String,
    /// The PTX text of the kernel's module.
    pub ptx: Arc<str>,
    /// The GPU that the emulator presented.
    pub device: Arch,
    /// The number of launches.
    pub launches: u64,
    /// The shape of the launch with the most threads.
    pub shape: Shape,
    /// The counts of each source line. Library code counts at the line that called it.
    pub lines: BTreeMap<Place, Counts>,
    /// The text, line by line, of each source file that was found.
    pub sources: BTreeMap<String, Vec<String>>,
    /// The resource usage from ptxas, or `None` unless ptxas has been run.
    pub assembly: Option<Assembly>,
}

/// The size of a launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// Blocks in the grid.
    pub blocks: u64,
    /// Threads per block.
    pub threads: u32,
    /// Static and dynamic shared memory per block.
    pub shared_bytes: u32,
    /// The dynamic part of `shared_bytes`.
    pub dynamic_shared_bytes: u32,
}

/// A kernel's resource usage according to ptxas. All fields but `registers` and `barriers` are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Assembly {
    /// Registers per thread.
    pub registers: u32,
    /// The number of named barriers that a block uses.
    pub barriers: u32,
    /// Static shared memory per block.
    pub shared: u32,
    /// Stack size per thread.
    pub stack: u32,
    /// Bytes spilled to the stack for lack of registers.
    pub spill_stores: u32,
    /// Bytes loaded back from spills.
    pub spill_loads: u32,
}

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The file's name in the PTX, or [`Place::PTX`].
    pub file: String,
    /// The line number, from 1.
    pub line: u32,
}

impl Place {
    /// The file name used for code without source information. The line is then a line of the PTX.
    pub const PTX: &str = "PTX";
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Shape {
    /// Returns the shape with more threads in total, or `self` on a tie.
    pub fn larger(self, other: Self) -> Self {
        let size = |shape: Self| u128::from(shape.blocks) * u128::from(shape.threads);
        if size(other) > size(self) { other } else { self }
    }
}

impl Profile {
    /// Adds a kernel's profile, merging it with the existing entry for that kernel if there is one.
    pub fn add(&mut self, kernel: KernelProfile) {
        let is_same = |known: &&mut KernelProfile| {
            known.name == kernel.name && known.device == kernel.device && known.ptx == kernel.ptx
        };
        let Some(known) = self.kernels.iter_mut().find(is_same) else {
            return self.kernels.push(kernel);
        };
        known.launches += kernel.launches;
        known.shape = known.shape.larger(kernel.shape);
        for (place, counts) in kernel.lines {
            *known.lines.entry(place).or_default() += counts;
        }
    }

    /// Returns the first kernel with this name.
    pub fn kernel(&self, name: &str) -> Option<&KernelProfile> {
        self.kernels.iter().find(|kernel| kernel.name == name)
    }

    /// The counts summed over all kernels.
    pub fn total(&self) -> Counts {
        self.kernels.iter().map(KernelProfile::total).sum()
    }

    /// Returns the kernels, the costliest first.
    pub fn by_cost(&self) -> Vec<&KernelProfile> {
        let mut kernels = Vec::from_iter(&self.kernels);
        kernels
            .sort_by_cached_key(|kernel| (std::cmp::Reverse(kernel.total().cost()), &kernel.name));
        kernels
    }
}

impl KernelProfile {
    /// Creates a profile with nothing counted yet.
    pub fn new(name: String, ptx: Arc<str>, device: Arch) -> Self {
        let (shape, lines, sources) = Default::default();
        Self { name, ptx, device, launches: 0, shape, lines, sources, assembly: None }
    }

    /// The counts summed over all the kernel's lines.
    pub fn total(&self) -> Counts {
        self.lines.values().copied().sum()
    }

    /// Reads the kernel's source files. `path_of` maps a file name to its path. Missing files are skipped.
    pub fn read_sources(&mut self, path_of: impl Fn(&str) -> PathBuf) {
        for Place { file, .. } in self.lines.keys() {
            if self.sources.contains_key(file) {
                continue;
            }
            let bytes = match &**file {
                Place::PTX => Ok(self.ptx.as_bytes().to_vec()),
                name => std::fs::read(path_of(name)),
            };
            if let Ok(bytes) = bytes {
                let text = String::from_utf8_lossy(&bytes);
                let lines = text.trim_start_matches('\u{feff}').lines().map(str::to_owned);
                self.sources.insert(file.clone(), lines.collect());
            }
        }
    }

    /// The source text at `place` without its indentation, or an empty string.
    pub fn source_at(&self, place: &Place) -> &str {
        let line = || self.sources.get(&place.file)?.get((place.line as usize).checked_sub(1)?);
        line().map_or("", |text| text.trim())
    }

    /// The occupancy of the largest launch. Without [`assembly`](Self::assembly), registers are ignored.
    pub fn occupancy(&self) -> Occupancy {
        let Shape { threads, shared_bytes, dynamic_shared_bytes, .. } = self.shape;
        let Assembly { registers, barriers, .. } = self.assembly.unwrap_or_default();
        let shared_bytes =
            self.assembly.map_or(shared_bytes, |assembly| assembly.shared + dynamic_shared_bytes);
        Multiprocessor::of(self.device).occupancy(Demand {
            threads,
            registers,
            shared_bytes,
            barriers,
        })
    }
}

/// Omits the PTX and the sources, which are long.
impl fmt::Debug for KernelProfile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KernelProfile")
            .field("name", &self.name)
            .field("total", &self.total())
            .finish_non_exhaustive()
    }
}

macro_rules! totals {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        impl Profile {
            $($(#[$doc])* pub fn $name(&self) -> u64 { self.total().$name })*
        }

        impl KernelProfile {
            $($(#[$doc])* pub fn $name(&self) -> u64 { self.total().$name })*
        }
    };
}
with_counters!(totals);

macro_rules! sums {
    ($($Owner:ident),*) => {$(
        impl $Owner {
            /// The bank conflicts of loads, stores and atomics in shared memory.
            pub fn bank_conflicts(&self) -> u64 {
                self.total().bank_conflicts()
            }

            /// The sectors that global loads, stores and atomics touched.
            pub fn global_sectors(&self) -> u64 {
                self.total().global_sectors()
            }

            /// The fewest sectors that could have held the same bytes.
            pub fn ideal_global_sectors(&self) -> u64 {
                self.total().ideal_global_sectors()
            }

            /// The wavefronts of shared loads and stores.
            pub fn shared_wavefronts(&self) -> u64 {
                self.total().shared_wavefronts()
            }
        }
    )*};
}
sums!(Profile, KernelProfile);
