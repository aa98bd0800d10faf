//! Strided tensors, for a kernel's `cuda.View` and `cuda.TensorMap`.

mod layout;
mod lease;
mod tensor;
mod tensor_map;
mod tiles;
mod windows;

pub use lease::ViewLease;
pub use tensor::Tensor;
pub use tensor_map::{TensorMap, TensorMapMut};
pub use tiles::{ElementKind, Tile, TileLease};
pub use windows::{View, ViewMut};
