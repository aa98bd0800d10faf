//! What the host needs to know of a kernel file. It is plain data, and all that the generator sees.

mod contract;
mod data;
mod directives;
mod expression;
mod globals;
mod lower;
mod origin;
mod printed;
mod read;
mod symbol;
mod verify;

pub(crate) use contract::{Condition, Contract, Term, Test};
pub(crate) use data::{Data, Definition, Field, Shape, Tag, TypePath, Types, Value};
pub(crate) use read::read;
use serde::{Deserialize, Serialize};
pub(crate) use symbol::check_symbol;
pub(crate) use verify::verify;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Interface {
    pub(crate) doc: String,
    pub(crate) kernels: Vec<Kernel>,
    pub(crate) globals: Vec<Global>,
    /// Every named type that the kernels and the globals reach.
    pub(crate) types: Types,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub(crate) symbol: String,
    /// Without the directives.
    pub(crate) doc: String,
    pub(crate) params: Vec<Param>,
    pub(crate) contract: Contract,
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
    Buffer(Buffer),
}

/// A pointer or a slice, for which a launcher takes device memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Buffer {
    pub(crate) element: Data,
    pub(crate) extent: Extent,
    pub(crate) align: u64,
    pub(crate) writable: bool,
    pub(crate) optional: bool,
    pub(crate) has_sentinel: bool,
}

/// How many elements a pointer is to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Extent {
    One,
    Unknown,
    /// A slice.
    Counted,
}

/// A variable that the host can read and write.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Global {
    pub(crate) symbol: String,
    pub(crate) doc: String,
    pub(crate) data: Data,
    pub(crate) align: u64,
    pub(crate) is_constant_memory: bool,
}

impl Kernel {
    /// As in `saxpy(a: f32, x: [*]const f32)`.
    pub(crate) fn zig_signature(&self) -> String {
        let declared = |param: &Param| format!("{}: {}", param.label(), param.zig_type);
        let params: Vec<_> = self.params.iter().map(declared).collect();
        format!("{}({})", self.symbol, params.join(", "))
    }
}

impl Param {
    pub(crate) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or("_")
    }
}

impl Passing {
    /// The value, or an element of the buffer.
    fn data(&self) -> &Data {
        let (Self::Value(data) | Self::Buffer(Buffer { element: data, .. })) = self;
        data
    }

    /// The bytes that the launcher hands to the driver.
    fn size(&self, types: &Types) -> u64 {
        match self {
            Self::Value(data) => types.size(data),
            Self::Buffer(Buffer { extent: Extent::Counted, .. }) => 16,
            Self::Buffer(_) => 8,
        }
    }
}
