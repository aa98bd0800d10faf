//! Runs a launch. The grid is spread over the host's cores. Clusters and thread blocks take turns
//! on one core, the warps of a block take turns, and a warp's lanes run as paths: groups of lanes
//! at the same point in the program.
//!
//! The machine itself faults only when it cannot continue. All other checks are left to an
//! [`Observer`].

mod barrier;
mod block;
mod bulk;
mod bypass;
mod call;
mod cluster;
mod collective;
mod commons;
mod compute;
mod contents;
mod copies;
mod core;
mod deadlock;
mod events;
mod executor;
mod format;
mod frame;
mod grid;
mod launch;
mod matrix;
mod mbarrier;
mod meeting;
mod meter;
mod narrow;
mod observer;
mod paths;
mod pipeline;
mod position;
mod print;
mod registers;
mod rendezvous;
mod run;
mod shortcuts;
mod signals;
mod sprint;
mod stretch;
mod tile;
mod transfer;
mod view;
mod warp;
mod wide;
mod worker;

pub(crate) use contents::{Contents, Outline};
pub(crate) use events::{BarrierId, BulkMove, Engine, Handshake, SharedFactor, Sweep, Volume};
pub use grid::instructions_executed;
pub(crate) use grid::run;
pub(crate) use launch::{Launch, Limits, Shape};
pub(crate) use meter::{Meter, Meters};
pub(crate) use observer::{Attention, Gathering, Location, Observer, Phase, Site, Touch};
pub(crate) use registers::Registers;
