//! The bounds that generic code can rely on for a kernel's element types.

use std::fmt::Debug;

use cudarc::driver::DeviceRepr;

/// A type that a kernel can take. The trait of a generic kernel, such as `AddElement`, implies it.
pub trait Element: DeviceRepr + Copy + Debug + PartialEq + Send + Sync + Unpin + 'static {}

impl<T: DeviceRepr + Copy + Debug + PartialEq + Send + Sync + Unpin + 'static> Element for T {}
