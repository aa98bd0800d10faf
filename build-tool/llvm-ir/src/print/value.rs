//! Types, values, attributes and metadata.

use std::fmt::{self, Display, Formatter, from_fn};

use super::layout::{commas, each_after, parameter_list, write_struct};
use super::name::Quoted;
use crate::attribute::{Attribute, Attributes};
use crate::code::{Metadata, Operand, Operation, Value};
use crate::keyword::Flags;
use crate::tokens::{Piece, Tokens};
use crate::types::{AddressSpace, Type};

impl Display for AddressSpace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "addrspace({})", self.0)
    }
}

impl AddressSpace {
    /// Space 0 is not written.
    pub(super) fn unless_default(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Integer(bits) => write!(f, "i{bits}"),
            Self::Float(format) => format.fmt(f),
            Self::Pointer(space) => write!(f, "ptr{}", each_after(" ", space.unless_default())),
            Self::Vector { len, element } => write!(f, "<{len} x {element}>"),
            Self::Array { len, element } => write!(f, "[{len} x {element}]"),
            Self::Struct { fields, is_packed } => write_struct(f, fields, *is_packed),
            Self::Named(name) => name.fmt(f),
            Self::Function { result, params, is_variadic } => {
                write!(f, "{result} {}", parameter_list(params, *is_variadic))
            }
            Self::Opaque => f.write_str("opaque"),
            Self::Label => f.write_str("label"),
            Self::Metadata => f.write_str("metadata"),
            Self::Token => f.write_str("token"),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.value)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(local) => local.fmt(f),
            Self::Symbol(symbol) => symbol.fmt(f),
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::WideInteger(text) | Self::Float(text) => f.write_str(text),
            Self::Null => f.write_str("null"),
            Self::NoToken => f.write_str("none"),
            Self::Undef => f.write_str("undef"),
            Self::Poison => f.write_str("poison"),
            Self::Zero => f.write_str("zeroinitializer"),
            Self::Bytes(bytes) => write!(f, "c{}", Quoted(bytes)),
            Self::Array(items) => write!(f, "[{}]", commas(items)),
            Self::Vector(items) => write!(f, "<{}>", commas(items)),
            Self::Struct { fields, is_packed } => write_struct(f, fields, *is_packed),
            Self::Splat(lane) => write!(f, "splat ({lane})"),
            Self::BlockAddress(address) => write!(f, "blockaddress({}, {})", address.0, address.1),
            Self::Expression(operation) => write_expression(f, operation),
            Self::Metadata(metadata) => metadata.fmt(f),
        }
    }
}

fn write_expression(f: &mut Formatter<'_>, operation: &Operation) -> fmt::Result {
    match operation {
        Operation::Cast { op, flags, value, to } => write!(f, "{op}{flags} ({value} to {to})"),
        Operation::Binary { op, flags, left, right } => {
            write!(f, "{op}{flags} ({left}, {} {right})", left.ty)
        }
        Operation::ElementPointer { flags, ty, base, indices } => {
            write!(f, "getelementptr{flags} ({ty}, {base}{})", each_after(", ", indices))
        }
        // No other operation is a constant, and LLVM will say so.
        other => other.fmt(f),
    }
}

impl Display for Metadata {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node(id) => id.fmt(f),
            Self::Text(bytes) => write!(f, "!{}", Quoted(bytes)),
            Self::String(bytes) => Quoted(bytes).fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Word(word) => f.write_str(word),
            Self::Value(operand) => operand.fmt(f),
            Self::Tuple(items) => write!(f, "!{{{}}}", commas(items)),
            Self::Record { kind, fields } => {
                let fields = fields.iter().map(|(name, value)| {
                    from_fn(move |f| match name {
                        Some(name) => write!(f, "{name}: {value}"),
                        None => value.fmt(f),
                    })
                });
                write!(f, "!{kind}({})", commas(fields))
            }
        }
    }
}

/// Each with a space before it.
impl Display for Flags {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|flag| write!(f, " {flag}"))
    }
}

/// Each with a space before it.
impl Display for Attributes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        each_after(" ", &self.0).fmt(f)
    }
}

impl Display for Attribute {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keyword(name) => f.write_str(name),
            Self::Align(bytes) => write!(f, "align {bytes}"),
            Self::WithType(name, ty) => write!(f, "{name}({ty})"),
            Self::WithArguments(name, arguments) => write!(f, "{name}({arguments})"),
            Self::Text(key, None) => Quoted(key).fmt(f),
            Self::Text(key, Some(value)) => write!(f, "{}={}", Quoted(key), Quoted(value)),
            Self::Group(number) => write!(f, "#{number}"),
        }
    }
}

impl Display for Tokens {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Symbol(symbol) => symbol.fmt(f),
            Piece::Local(local) => local.fmt(f),
            Piece::Node(id) => id.fmt(f),
            Piece::AddressSpace(space) => space.fmt(f),
            Piece::Space => f.write_str(" "),
            Piece::Verbatim(text) => f.write_str(text),
        })
    }
}

impl Tokens {
    pub(super) fn unless_empty(&self) -> Option<&Self> {
        (!self.0.is_empty()).then_some(self)
    }
}
