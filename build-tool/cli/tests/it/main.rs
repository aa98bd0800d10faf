//! The real `cargo-zigkernel`, on packages outside the repository.

#![cfg(unix)]

mod support;

mod build;
mod cache;
mod cargo_habits;
mod errors;
mod one_file;
mod scaffold;
mod toolchain;
mod watch;
