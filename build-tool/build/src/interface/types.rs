//! Which Zig types can cross to a kernel, and as what.

use super::{Data, Extent, Passing};
use crate::probe::{Kind, PointerSize, ZigType};

/// Why a type cannot cross, and what to do instead.
pub(super) struct Refusal {
    pub(super) cause: String,
    pub(super) fix: String,
}

fn refuse<T>(ty: &ZigType, cause: &str, fix: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal { cause: format!("`{}` {cause}", ty.name), fix: fix.into() })
}

pub(super) fn passing(ty: &ZigType) -> Result<Passing, Refusal> {
    let (inner, optional) = match &ty.kind {
        Kind::Optional { child } => (&**child, true),
        _ => (ty, false),
    };
    let Kind::Pointer { size, is_const, allows_zero, address_space, child } = &inner.kind else {
        return data(ty).map(Passing::Value);
    };
    if !matches!(&**address_space, "generic" | "global") {
        return refuse(ty, "points to memory that the host cannot give", "remove its `addrspace`");
    }
    if optional && (*allows_zero || *size == PointerSize::C) {
        return refuse(ty, "has two kinds of null", "use `?[*]T`");
    }
    let extent = match size {
        PointerSize::One => Extent::One,
        PointerSize::Many | PointerSize::C => Extent::Unknown,
        PointerSize::Slice => Extent::Counted,
    };
    Ok(Passing::Buffer { element: data(child)?, extent, writable: !is_const, optional })
}

fn data(ty: &ZigType) -> Result<Data, Refusal> {
    let data = match ty.kind {
        Kind::Other { ref category } if category == "opaque" => {
            return refuse(ty, "has no size", "point to the type of the elements, or to `u8`");
        }
        _ if ty.size == 0 => return refuse(ty, "holds no data", "remove the parameter"),
        Kind::Bool => Data::Bool,
        Kind::Int { signed, pointer_sized: true, .. } => Data::Size { signed },
        Kind::Int { signed, bits: bits @ (8 | 16 | 32 | 64 | 128), .. } => {
            Data::Int { signed, bits }
        }
        Kind::Int { signed, bits, .. } => {
            let wider = format!(
                "use `{}{}`",
                if signed { 'i' } else { 'u' },
                bits.next_power_of_two().max(8)
            );
            return refuse(
                ty,
                "has no counterpart in Rust",
                if bits < 128 { wider } else { "use an array of `u64`".into() },
            );
        }
        Kind::Float { bits: bits @ (16 | 32 | 64) } => Data::Float { bits },
        Kind::Float { .. } => return refuse(ty, "is wider than a GPU's floats", "use `f64`"),
        Kind::Array { sentinel: true, .. } => {
            return refuse(ty, "has a sentinel", "use a plain array");
        }
        Kind::Array { len, ref element, .. } => {
            Data::Array { len, element: Box::new(data(element)?) }
        }
        Kind::Pointer { .. } => {
            return refuse(
                ty,
                "is a pointer inside other data",
                "pass one buffer, and offsets into it",
            );
        }
        Kind::Optional { .. } => {
            return refuse(ty, "is optional but not a pointer", "pass the value and a `bool`");
        }
        Kind::Other { ref category } => {
            let fix = match &**category {
                "struct" => "pass its fields one by one",
                "enum" => "pass its integer value",
                "vector" => "use an array",
                _ => {
                    "use integers, floats, `bool`, arrays of them, or pointers and slices to those"
                }
            };
            return refuse(ty, "is of a kind that launchers do not take", fix);
        }
    };
    if data.size() != ty.size {
        return refuse(
            ty,
            "has another size in Rust",
            "use an integer or a float with a stated width",
        );
    }
    Ok(data)
}
