//! The real `cargo-zigkernel`, on packages outside the repository.

#![cfg(unix)]

mod support;
mod watching;
mod zig_std;

mod build;
mod cache;
mod cargo_habits;
mod cubin;
mod cudarc;
mod errors;
mod inspect;
mod instances;
mod interfaces;
mod layouts;
mod libraries;
mod limits;
mod lint;
mod manual;
mod odd_files;
mod one_file;
mod profile;
mod released;
mod reload;
mod scaffold;
mod test_blocks;
mod toolchain;
mod vendor;
mod watch;
