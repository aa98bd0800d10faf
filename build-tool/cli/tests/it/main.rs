//! The real `cargo-zigkernel`, on packages outside the repository.

#![cfg(unix)]

mod support;

mod build;
mod errors;
mod one_file;
mod toolchain;
