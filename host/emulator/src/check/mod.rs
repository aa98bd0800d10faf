//! The race, initialisation and NaN checks. They observe the machine, which is unaware of them.

mod checker;
mod race;
mod streams;
mod values;

pub(crate) use checker::{Selection, run};
pub(crate) use streams::{History, Past, Stamp, StreamId};
