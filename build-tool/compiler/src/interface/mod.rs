//! What the host needs to know of a kernel file. It is plain data, and all that the generator sees.

mod contract;
mod data;
mod generic;
mod merge;

use std::collections::BTreeMap;

pub use contract::{Bounds, Condition, Contract, Function, Member, Sizes, Term, Test};
pub use data::{Data, Definition, Field, Shape, Tag, TypePath, Types, Value};
pub use generic::{Generic, Instance, ParamType};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Interface {
    pub doc: String,
    pub kernels: Vec<Kernel>,
    /// Some of the kernels are instances of these.
    pub generics: Vec<Generic>,
    pub globals: Vec<Global>,
    pub constants: Vec<Constant>,
    /// The names that the root of an offered module gives to types from elsewhere.
    pub aliases: BTreeMap<TypePath, Data>,
    /// Every named type that the kernels and the globals reach.
    pub types: Types,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    pub symbol: String,
    /// The doc comment, without its directives.
    pub doc: String,
    pub params: Vec<Param>,
    pub contract: Contract,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Param {
    /// `None` for `_`.
    pub name: Option<String>,
    pub doc: String,
    /// As Zig prints it.
    pub zig_type: String,
    pub passing: Passing,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    Value(Data),
    Buffer(Buffer),
}

/// A pointer, a slice or a view, for which a launcher takes device memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buffer {
    pub element: Data,
    pub extent: Extent,
    pub align: u64,
    pub writable: bool,
    pub optional: bool,
    pub has_sentinel: bool,
}

/// How many elements a pointer refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extent {
    One,
    Unknown,
    /// A slice.
    Counted,
    /// A view.
    Strided {
        rank: usize,
    },
    /// A tensor map.
    Tiled {
        rank: usize,
        tile: Tile,
    },
}

/// What one copy through a tensor map moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tile {
    pub rows: u32,
    pub columns: u32,
    /// In bytes, or 0 for none.
    pub swizzle: u32,
}

/// The size of the driver's part of a tensor map.
pub(crate) const TENSOR_MAP_BYTES: u64 = 128;
pub(crate) const TENSOR_MAP_ALIGNMENT: u64 = 64;

/// A constant marked `@host`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constant {
    pub path: TypePath,
    pub zig_name: String,
    pub doc: String,
    pub value: ConstantValue,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ConstantValue {
    Text(String),
    Data(Data, Value),
}

/// A variable that the host can read and write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Global {
    pub symbol: String,
    pub doc: String,
    pub data: Data,
    pub align: u64,
    pub is_constant_memory: bool,
}

impl Extent {
    /// The rank of a view or a tensor map.
    pub fn rank(self) -> Option<usize> {
        if let Self::Strided { rank } | Self::Tiled { rank, .. } = self { Some(rank) } else { None }
    }

    /// The tile of a tensor map.
    pub fn tile(self) -> Option<Tile> {
        if let Self::Tiled { tile, .. } = self { Some(tile) } else { None }
    }
}

impl Kernel {
    /// As in `saxpy(a: f32, x: [*]const f32)`.
    pub fn zig_signature(&self) -> String {
        let declared = |param: &Param| format!("{}: {}", param.label(), param.zig_type);
        let params: Vec<_> = self.params.iter().map(declared).collect();
        format!("{}({})", self.symbol, params.join(", "))
    }
}

impl Param {
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("_")
    }
}

impl Passing {
    /// The value, or an element of the buffer.
    pub fn data(&self) -> &Data {
        let (Self::Value(data) | Self::Buffer(Buffer { element: data, .. })) = self;
        data
    }

    /// The bytes that the launcher hands to the driver.
    pub(crate) fn size(&self, types: &Types) -> u64 {
        match self {
            Self::Value(data) => types.size(data),
            Self::Buffer(Buffer { extent: Extent::Counted, .. }) => 16,
            Self::Buffer(Buffer { extent: Extent::Strided { rank }, .. }) => 8 + 8 * *rank as u64,
            Self::Buffer(Buffer { extent: Extent::Tiled { .. }, .. }) => {
                TENSOR_MAP_BYTES + TENSOR_MAP_ALIGNMENT
            }
            Self::Buffer(_) => 8,
        }
    }
}
