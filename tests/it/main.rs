//! Kernels from Zig source to their results: on the emulator, or with `ZIGKERNEL_DEVICE=gpu` on a card.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each is the launch under test, whose buffers are made on the lines above it"
)]

#[macro_use]
mod support;

mod algorithms;
mod captures;
mod card;
mod case_file;
mod cases;
mod checks;
mod conformance;
mod contracts;
mod control_flow;
mod cuda_cpp;
mod deterministic;
mod differential;
mod directives;
mod driver_api;
mod drivers;
mod emulator;
mod faults;
mod generic;
mod globals;
mod heap;
mod hopper;
mod host;
mod hostile;
mod imports;
mod launchers;
mod library;
mod machine_code;
mod math;
mod mutations;
mod nvidia;
mod ordering;
mod passes;
#[cfg(unix)]
mod peers;
mod pipeline;
mod planted;
mod profile;
mod ptxas;
mod raw_map;
mod recording;
mod refusals;
mod registers;
mod reload;
mod repairs;
mod repository;
mod runtime;
mod safety;
mod shapes;
mod small_floats;
mod tensor_sums;
mod tiles;
mod tuner;
mod types;
mod values;
mod views;
mod workloads;
