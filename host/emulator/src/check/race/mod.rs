//! Finds data races: two unordered accesses to one byte, at least one of them a write.
//!
//! `order` tracks the happens-before relation of PTX's memory model, with vector clocks. The
//! `shadow` memory has a cell for each element, which refers to earlier accesses in the `log`.
//! `conflict` checks a new access against those earlier ones. So the verdict does not depend on the
//! order in which the emulator happened to run the threads.

mod backlog;
mod clock;
mod collector;
mod conflict;
mod crowd;
mod engines;
mod grid_barrier;
mod handshakes;
mod hash;
mod kind;
mod knowledge;
mod layer;
mod log;
mod moment;
mod order;
mod races;
mod releases;
mod report;
mod seat;
mod shadow;
mod sweep;
mod trie;
mod visitors;

pub(super) use races::Races;
