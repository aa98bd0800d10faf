//! Launches as data, so that what a test did on the emulator can be done again on a card.
//!
//! The tests write a [`Capture`] of each launch when the pack's `run` program asks them to. That
//! program, which is in `bin/run`, replays them and compares the outcomes. docs/testing.md has the
//! whole picture.

mod capture;
mod launch;

pub use capture::{CAPTURE_VARIABLE, Capture, Layout, ROW_WORDS, load, store};
pub use launch::{Buffer, Launch, Outcome, Shape};
