//! What `probe.zig` says of one export.

use serde::Deserialize;

use crate::interface::{Tile, Value};

/// An index into a report's `types`.
pub(crate) type TypeIndex = usize;

#[derive(Deserialize)]
pub(crate) struct Report {
    /// The name under which it is exported.
    pub(crate) symbol: String,
    /// The symbol's name in the IR, which differs if it is exported under several names.
    #[serde(skip)]
    pub(crate) defined_as: String,
    /// For a constant or an `extern`, the file that declares it, under Zig's name for that file.
    pub(crate) owner: String,
    /// The value of each constant that a kernel's directives name, or the type of one that is no integer.
    #[serde(skip)]
    pub(crate) constants: Vec<String>,
    pub(crate) item: Item,
    pub(crate) types: Vec<ZigType>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Item {
    Kernel {
        returns_value: bool,
        params: Vec<TypeIndex>,
        instance: Option<Instance>,
    },
    /// A constant marked `@host`. Text is an array of bytes.
    Constant {
        ty: TypeIndex,
        is_text: bool,
        value: Value,
    },
    /// A public type of an offered module.
    Type {
        ty: TypeIndex,
    },
    Global {
        ty: TypeIndex,
        align: u64,
        is_const: bool,
        is_extern: bool,
    },
}

/// One entry of the list in an `instantiate`.
#[derive(Deserialize)]
pub(crate) struct Instance {
    pub(crate) generic: String,
    pub(crate) position: usize,
    pub(crate) parts: Vec<Part>,
}

/// An argument, or a field of one that is a struct.
#[derive(Deserialize)]
pub(crate) struct Part {
    pub(crate) argument: usize,
    pub(crate) field: String,
    pub(crate) text: String,
    /// `Some` if it is a type.
    pub(crate) ty: Option<TypeIndex>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ZigType {
    /// As Zig prints it.
    pub(crate) name: String,
    pub(crate) size: u64,
    pub(crate) align: u64,
    pub(crate) kind: Kind,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Bool,
    Int {
        signed: bool,
        bits: u32,
        pointer_sized: bool,
    },
    Float {
        bits: u32,
    },
    Array {
        len: u64,
        sentinel: bool,
        element: TypeIndex,
    },
    Vector {
        len: u64,
        element: TypeIndex,
    },
    Optional {
        child: TypeIndex,
    },
    Pointer(Pointer),
    View {
        element: TypeIndex,
        rank: usize,
        is_writable: bool,
        /// `Some` for a tensor map.
        tile: Option<Tile>,
    },
    /// A packed one has a `backing` integer. Fields that hold no data are left out.
    Struct {
        is_tuple: bool,
        backing: Option<TypeIndex>,
        fields: Vec<ZigField>,
    },
    Enum {
        tag: TypeIndex,
        is_open: bool,
        tags: Vec<(String, u128)>,
    },
    /// Any other tag of `std.lang.Type`.
    Other {
        category: String,
    },
}

#[derive(Debug, Deserialize)]
pub(crate) struct Pointer {
    pub(crate) size: PointerSize,
    pub(crate) is_const: bool,
    pub(crate) allows_zero: bool,
    pub(crate) sentinel: bool,
    pub(crate) align: u64,
    pub(crate) address_space: String,
    pub(crate) child: TypeIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PointerSize {
    One,
    Many,
    Slice,
    C,
}

#[derive(Debug, Deserialize)]
pub(crate) struct ZigField {
    pub(crate) name: String,
    pub(crate) ty: TypeIndex,
    /// In bytes, or in a packed struct in bits.
    pub(crate) offset: u64,
    pub(crate) default: Value,
}

impl Report {
    pub(crate) fn is_kernel(&self) -> bool {
        matches!(self.item, Item::Kernel { .. })
    }
}
