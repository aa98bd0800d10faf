//! The real `cargo-zigkernel`, on packages outside the repository.

#![cfg(unix)]

mod support;
mod watching;
mod zig_std;

mod build;
mod cache;
mod cargo_habits;
mod cudarc;
mod errors;
mod inspect;
mod interfaces;
mod layouts;
mod limits;
mod lint;
mod manual;
mod odd_files;
mod one_file;
mod reload;
mod scaffold;
mod test_blocks;
mod toolchain;
mod vendor;
mod watch;
