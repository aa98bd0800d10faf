//! A software CUDA driver that executes PTX on the CPU.
//!
//! After [`install`], whatever opens `libcuda.so` in this process gets the emulator, so cudarc runs
//! on it unmodified. Most programs reach it through `zigkernel::context` and never name this crate.
//!
//! A module is decoded once, when it is loaded (`program`, `isa`). A launch then runs at once, a
//! warp of 32 lanes to an instruction, with its blocks spread over the cores (`machine`). Every
//! access is checked (`memory`, `check`), and a [`Fault`] fails only the launch that caused it.

#![cfg_attr(not(all(target_os = "linux", target_env = "gnu")), allow(dead_code))]

mod check;
mod device;
mod driver;
mod fault;
mod install;
mod isa;
mod lanes;
mod machine;
mod memory;
mod program;
mod settings;
mod simd;

pub use device::DEVICE_NAME;
pub use fault::{Fault, catch_fault};
pub use install::{InstallError, install};
pub use machine::instructions_executed;
