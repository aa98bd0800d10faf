//! The profiler, which counts instructions and memory requests for each instruction of a kernel.
//!
//! A `meter` on each core keeps a `tally` of counts, including the `traffic` of each memory
//! request. A `recorder` sums the tallies, and aggregates them by source line (`lines`) only on
//! demand.

mod export;
mod instruction;
mod lines;
mod memo;
mod meter;
mod placement;
mod recorder;
mod tally;
mod traffic;

pub(crate) use export::{OF_PROCESS, start_exporting};
pub(crate) use meter::CoreMeter;
pub(crate) use recorder::Recorders;
pub use recorder::profile;
pub(crate) use tally::Tally;
