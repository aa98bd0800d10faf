//! What the host needs to know of a kernel file. It is plain data, and all that the generator sees.

mod read;
mod types;
mod verify;

pub(crate) use read::read;
use serde::{Deserialize, Serialize};
pub(crate) use verify::verify;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Interface {
    pub(crate) doc: String,
    pub(crate) kernels: Vec<Kernel>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub(crate) symbol: String,
    pub(crate) doc: String,
    pub(crate) params: Vec<Param>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Param {
    /// `None` for `_`.
    pub(crate) name: Option<String>,
    pub(crate) doc: String,
    /// As Zig prints it.
    pub(crate) zig_type: String,
    pub(crate) passing: Passing,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Passing {
    Value(Data),
    Buffer { element: Data, extent: Extent, writable: bool, optional: bool },
}

/// How many elements a pointer is to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Extent {
    One,
    Unknown,
    /// A slice.
    Counted,
}

/// A type that has the same bytes in Zig and in Rust.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Data {
    Bool,
    Int {
        signed: bool,
        bits: u32,
    },
    /// `usize` or `isize`.
    Size {
        signed: bool,
    },
    Float {
        bits: u32,
    },
    Array {
        len: u64,
        element: Box<Data>,
    },
}

impl Data {
    /// The size of the Rust type, in bytes.
    fn size(&self) -> u64 {
        match self {
            Self::Bool => 1,
            Self::Int { bits, .. } | Self::Float { bits } => u64::from(bits / 8),
            Self::Size { .. } => 8,
            Self::Array { len, element } => len * element.size(),
        }
    }
}

impl Passing {
    /// The bytes that the launcher hands to the driver.
    fn size(&self) -> u64 {
        match self {
            Self::Value(data) => data.size(),
            Self::Buffer { extent: Extent::Counted, .. } => 16,
            Self::Buffer { .. } => 8,
        }
    }
}
