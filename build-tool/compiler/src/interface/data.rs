//! Types that have the same memory layout in Zig and in Rust.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Data {
    Bool,
    /// An integer. One of an odd width is allowed only by value or in a packed struct, and becomes
    /// the next wider Rust type.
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
    /// A pointer or a slice inside other data. An opaque pointer has no `pointee`.
    Pointer {
        pointee: Option<Box<Data>>,
        is_slice: bool,
    },
    Named(TypePath),
}

/// Where a type is in the bindings, as in `nn::layers::Shape`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TypePath(String);

impl TypePath {
    pub fn new(module: &[String], name: &str) -> Self {
        Self(format!("{}::{name}", module.join("::")))
    }

    pub fn module(&self) -> Vec<&str> {
        let mut parts: Vec<_> = self.0.split("::").collect();
        parts.pop();
        parts
    }

    pub fn name(&self) -> &str {
        self.0.rsplit("::").next().unwrap_or_default()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    /// As Zig prints it, without its file.
    pub zig_name: String,
    pub doc: String,
    pub size: u64,
    pub align: u64,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// The fields are in the order of the source, which need not be that of their offsets.
    Struct(Vec<Field>),
    Packed {
        bits: u32,
        fields: Vec<Field>,
    },
    Enum {
        signed: bool,
        bits: u32,
        is_open: bool,
        tags: Vec<Tag>,
    },
    Vector {
        len: u64,
        element: Data,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub data: Data,
    /// In bytes, or in a packed struct in bits.
    pub offset: u64,
    pub default: Value,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tag {
    pub name: String,
    pub doc: String,
    pub bits: u128,
}

/// A field's default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    /// There is none, or it is `undefined` or a pointer.
    Unset,
    /// A number, a `bool`, an enum or a packed struct.
    Bits(u128),
    /// An array or a vector whose elements are all the same.
    Repeat(Box<Value>),
    /// Elements, or a struct's fields.
    List(Vec<Value>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Types(pub BTreeMap<TypePath, Definition>);

impl std::ops::Index<&TypePath> for Types {
    type Output = Definition;

    fn index(&self, path: &TypePath) -> &Definition {
        &self.0[path]
    }
}

impl Types {
    /// The size of the Rust type, in bytes.
    pub fn size(&self, data: &Data) -> u64 {
        match data {
            Data::Bool => 1,
            Data::Int { bits, .. } | Data::Float { bits } => {
                bits.div_ceil(8).next_power_of_two().into()
            }
            Data::Size { .. } | Data::Pointer { is_slice: false, .. } => 8,
            Data::Pointer { is_slice: true, .. } => 16,
            Data::Array { len, element } => len * self.size(element),
            Data::Named(path) => self[path].size,
        }
    }

    /// The alignment of the Rust type, in bytes.
    pub fn align(&self, data: &Data) -> u64 {
        match data {
            Data::Pointer { .. } => 8,
            Data::Array { element, .. } => self.align(element),
            Data::Named(path) => self[path].align,
            _ => self.size(data),
        }
    }

    /// Whether `data`, or anything that it holds by value, passes `test`.
    pub fn holds(&self, data: &Data, test: &impl Fn(&Data) -> bool) -> bool {
        test(data)
            || match data {
                Data::Array { element, .. } => self.holds(element, test),
                Data::Named(path) => match &self[path].shape {
                    Shape::Struct(fields) | Shape::Packed { fields, .. } => {
                        fields.iter().any(|field| self.holds(&field.data, test))
                    }
                    Shape::Vector { element, .. } => test(element),
                    Shape::Enum { .. } => false,
                },
                _ => false,
            }
    }

    pub fn hides_pointer(&self, data: &Data) -> bool {
        self.holds(data, &|part| matches!(part, Data::Pointer { .. }))
    }

    /// Whether `value` is valid for Zig's type, which must be one that a packed struct can hold.
    /// Higher bits are ignored.
    pub fn bits_are_valid(&self, data: &Data, value: u128) -> bool {
        let Data::Named(path) = data else { return true };
        match &self[path].shape {
            Shape::Enum { is_open: false, bits, tags, .. } => {
                tags.iter().any(|tag| tag.bits == value & u128::MAX >> (128 - bits))
            }
            Shape::Packed { fields, .. } => {
                fields.iter().all(|field| self.bits_are_valid(&field.data, value >> field.offset))
            }
            _ => true,
        }
    }

    /// Whether all zeros is a valid value of `data` for a kernel.
    pub fn zero_is_valid(&self, data: &Data) -> bool {
        !self.holds(data, &|part| {
            let Data::Named(path) = part else { return false };
            matches!(&self[path].shape, Shape::Enum { is_open: false, tags, .. } if tags.iter().all(|tag| tag.bits != 0))
        })
    }
}
