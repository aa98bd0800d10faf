//! What kernels did on the emulator, by kernel and source line.
//!
//! The emulator fills a [`Profile`] with [`Counts`]. Its `Display` is the report, which opens with the
//! [`Finding`]s. All figures are counts, not timings.

mod counts;
mod figures;
mod findings;
mod occupancy;
mod problem;
mod profile;
pub mod record;
mod report;
mod tables;

pub use counts::Counts;
pub use figures::{grouped, printable};
pub use findings::Finding;
pub use occupancy::{Demand, Limit, Multiprocessor, Occupancy};
pub use problem::Problem;
pub use profile::{Assembly, KernelProfile, Place, Profile, Shape};
pub use tables::Column;
