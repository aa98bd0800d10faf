//! GPT-2 on kernels that are written in Zig, in `f32`, `f16` or `bf16`.

#![forbid(unsafe_code)]

mod config;
mod error;
mod layers;
mod model;
mod sample;

mod kernels {
    zigkernel::include_kernels!();
}

pub use config::{Config, Weights};
pub use error::Error;
pub use kernels::gpt2::ModuleElement as Float;
pub use model::Model;
pub use sample::sample;
