//! Reduce, scan, select, histogram and radix sort over whole buffers on the GPU.
//!
//! ```
//! let ctx = zigkernel::context(0)?;
//! let (stream, algorithms) = (ctx.default_stream(), zigkernel_algorithms::load(&ctx)?);
//!
//! let mut keys = stream.clone_htod(&[3.0f32, -1.0, 2.0])?;
//! algorithms.sort(&stream, &mut keys)?;
//! assert_eq!(stream.clone_dtoh(&keys)?, [-1.0, 2.0, 3.0]);
//! assert_eq!(algorithms.sum(&stream, &keys)?, 4.0);
//! # Ok::<(), zigkernel::Error>(())
//! ```
//!
//! Each is a method of [`Algorithms`], and takes any length from 0. For a type or an operator of your own, the crate
//! also offers the Zig module `algorithms`, whose kernels take [`scratch`] memory.

mod algorithms;
mod histogram;
mod numbers;
mod reduce;
mod scan;
mod scratch;
mod select;
mod sort;

/// The generated code of crates that import the Zig module names it. It is not a public interface.
#[doc(hidden)]
pub mod kernels;

pub use algorithms::{Algorithms, load};
pub use histogram::Sample;
pub use kernels::algorithms::ScratchWord;
pub use numbers::{Number, Operator};
pub use scratch::scratch;
pub use select::Flag;
pub use sort::Key;
