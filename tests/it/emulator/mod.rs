//! Single instructions and small PTX kernels, against references written from the PTX ISA.

mod harness;

mod bits;
mod convert;
mod float;
mod integer;
mod memory;
mod warp;
