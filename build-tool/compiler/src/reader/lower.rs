//! Which Zig types can be passed to a kernel, and how they are represented.

use std::collections::HashMap;

use super::origin::{Origin, Origins};
use crate::interface::{
    Buffer, Data, Definition, Extent, Field, Passing, Shape, Tag, TypePath, Types,
};
use crate::probe::{Kind, Pointer, PointerSize, TypeIndex, ZigField, ZigType};
use crate::reserved::VECTORS;

/// Why a type cannot be passed, and what to do instead.
pub(super) struct Refusal {
    pub(super) cause: String,
    pub(super) fix: String,
}

type Lowered<T> = Result<T, Refusal>;

/// Whether an integer of an odd width is allowed. In memory its spare bits would need checking.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Widths {
    Any,
    Whole,
}

/// Lowers the types of one report, and adds the named ones to `types`.
pub(super) struct Lowering<'a, 's> {
    table: &'a [ZigType],
    origins: &'a Origins<'s>,
    types: &'a mut Types,
    /// The structs and enums met so far. A pointer may lead back to one that is not yet defined.
    met: HashMap<TypeIndex, TypePath>,
}

impl<'a, 's> Lowering<'a, 's> {
    pub(super) fn new(
        table: &'a [ZigType],
        origins: &'a Origins<'s>,
        types: &'a mut Types,
    ) -> Self {
        Self { table, origins, types, met: HashMap::new() }
    }

    /// An anonymous type is named after its `place`.
    pub(super) fn parameter(&mut self, ty: TypeIndex, place: &Origin<'s>) -> Lowered<Passing> {
        if let Kind::View { element, rank, is_writable, tile } = self.table[ty].kind {
            return Ok(Passing::Buffer(Buffer {
                element: self.in_memory(element, place)?,
                extent: tile.map_or(Extent::Strided { rank }, |tile| Extent::Tiled { rank, tile }),
                align: self.table[element].align,
                writable: is_writable,
                optional: false,
                has_sentinel: false,
            }));
        }
        let Some((pointer, optional)) = self.as_pointer(ty)? else {
            return self.data(ty, Widths::Any, place).map(Passing::Value);
        };
        Ok(Passing::Buffer(Buffer {
            element: self.in_memory(pointer.child, place)?,
            extent: match pointer.size {
                PointerSize::One => Extent::One,
                PointerSize::Many | PointerSize::C => Extent::Unknown,
                PointerSize::Slice => Extent::Counted,
            },
            align: pointer.align,
            writable: !pointer.is_const,
            optional,
            has_sentinel: pointer.sentinel,
        }))
    }

    pub(super) fn by_value(&mut self, ty: TypeIndex, place: &Origin<'s>) -> Lowered<Data> {
        self.data(ty, Widths::Any, place)
    }

    pub(super) fn in_memory(&mut self, ty: TypeIndex, place: &Origin<'s>) -> Lowered<Data> {
        self.data(ty, Widths::Whole, place)
    }

    fn refuse<T>(&self, ty: TypeIndex, cause: &str, fix: impl Into<String>) -> Lowered<T> {
        let name = self.origins.plain(&self.table[ty].name);
        Err(Refusal { cause: format!("`{name}` {cause}"), fix: fix.into() })
    }

    /// The pointer, and whether it is optional.
    fn as_pointer(&self, ty: TypeIndex) -> Lowered<Option<(&'a Pointer, bool)>> {
        let (inner, optional) = match self.table[ty].kind {
            Kind::Optional { child } => (child, true),
            _ => (ty, false),
        };
        let Kind::Pointer(pointer) = &self.table[inner].kind else { return Ok(None) };
        if !matches!(&*pointer.address_space, "generic" | "global") {
            return self.refuse(
                ty,
                "points to an address space other than global memory",
                "remove its `addrspace`",
            );
        }
        // Only the type's name reveals a pointer to bits, as in `*align(1:8:4) u8`.
        let align =
            self.table[inner].name.strip_prefix("*align(").and_then(|rest| rest.split_once(')'));
        if align.is_some_and(|(align, _)| align.contains(':')) {
            return self.refuse(ty, "points into a packed struct", "point to the whole struct");
        }
        if optional && (pointer.allows_zero || pointer.size == PointerSize::C) {
            return self.refuse(
                ty,
                "is an optional pointer that also allows address 0, so null is ambiguous",
                "use `?[*]T`",
            );
        }
        Ok(Some((pointer, optional)))
    }

    fn is_opaque(&self, ty: TypeIndex) -> bool {
        matches!(&self.table[ty].kind, Kind::Other { category } if category == "opaque")
    }

    fn data(&mut self, ty: TypeIndex, widths: Widths, place: &Origin<'s>) -> Lowered<Data> {
        if let Some((pointer, _)) = self.as_pointer(ty)? {
            let pointee =
                (!self.is_opaque(pointer.child)).then(|| self.in_memory(pointer.child, place));
            let is_slice = pointer.size == PointerSize::Slice;
            return Ok(Data::Pointer { pointee: pointee.transpose()?.map(Box::new), is_slice });
        }
        let ZigType { size, kind, .. } = &self.table[ty];
        match *kind {
            _ if self.is_opaque(ty) => {
                self.refuse(ty, "has no size", "point to the type of the elements, or to `u8`")
            }
            Kind::Other { ref category } if category == "fn" => {
                self.refuse(ty, "is a function", "pass an enum, and `switch` on it")
            }
            _ if *size == 0 => self.refuse(ty, "holds no data", "remove it"),
            Kind::Bool => Ok(Data::Bool),
            Kind::Int { signed, pointer_sized: true, .. } => Ok(Data::Size { signed }),
            Kind::Int { bits: 129.., .. } => {
                self.refuse(ty, "has no counterpart in Rust", "use an array of `u64`")
            }
            Kind::Int { signed, bits, .. }
                if widths == Widths::Any || u64::from(bits) == size * 8 =>
            {
                Ok(Data::Int { signed, bits })
            }
            Kind::Int { signed, .. } => {
                let fix = format!(
                    "use `{}{}`, or put it in a packed struct",
                    if signed { 'i' } else { 'u' },
                    size * 8
                );
                self.refuse(ty, "has no counterpart in Rust", fix)
            }
            Kind::Float { bits: bits @ (16 | 32 | 64) } if u64::from(bits) == size * 8 => {
                Ok(Data::Float { bits })
            }
            Kind::Float { .. } => self.refuse(ty, "is wider than a GPU's floats", "use `f64`"),
            Kind::Array { sentinel: true, .. } => {
                self.refuse(ty, "has a sentinel", "use a plain array")
            }
            Kind::Array { len, element, .. } => {
                Ok(Data::Array { len, element: Box::new(self.in_memory(element, place)?) })
            }
            Kind::Vector { len, element } => self.vector(ty, len, element, place),
            Kind::Struct { is_tuple: true, .. } => self.refuse(ty, "is a tuple", "name its fields"),
            Kind::Struct { .. } | Kind::Enum { .. } => self.container(ty, place),
            Kind::View { .. } => self.refuse(
                ty,
                "is a view inside other data, where no launch can check it",
                "pass it as a parameter of its own",
            ),
            Kind::Optional { child } if matches!(self.table[child].kind, Kind::View { .. }) => self
                .refuse(
                    ty,
                    "is an optional view",
                    "pass a view that is not optional, and use a shape of 0 to mean none",
                ),
            Kind::Optional { .. } | Kind::Pointer(_) => {
                self.refuse(ty, "is optional but not a pointer", "use the value and a `bool`")
            }
            Kind::Other { ref category } if category == "union" => self.refuse(
                ty,
                "is a union, and nothing tells Rust which of its bytes hold a value",
                "use a struct with an enum, or an integer and `@bitCast`",
            ),
            Kind::Other { .. } => {
                self.refuse(ty, "has no counterpart in Rust", "use an enum or an integer")
            }
        }
    }

    fn vector(
        &mut self,
        ty: TypeIndex,
        len: u64,
        element: TypeIndex,
        place: &Origin<'s>,
    ) -> Lowered<Data> {
        let lane = &self.table[element].name;
        let Ok(element @ (Data::Int { .. } | Data::Size { .. } | Data::Float { .. })) =
            self.in_memory(element, place)
        else {
            return self.refuse(ty, "does not have one whole number in each lane", "use an array");
        };
        let origin = Origin {
            module: vec![VECTORS.to_owned()],
            zig_name: format!("{lane}x{len}"),
            source: None,
        };
        let zig_name = self.table[ty].name.clone();
        self.define(
            ty,
            origin.path(),
            &Origin { zig_name, ..origin },
            Shape::Vector { len, element },
        )
    }

    fn container(&mut self, ty: TypeIndex, place: &Origin<'s>) -> Lowered<Data> {
        if let Some(path) = self.met.get(&ty) {
            return Ok(Data::Named(path.clone()));
        }
        let members: Vec<_> = match &self.table[ty].kind {
            Kind::Struct { fields, .. } => fields.iter().map(|field| &*field.name).collect(),
            Kind::Enum { tags, .. } => tags.iter().map(|(name, _)| &**name).collect(),
            _ => Vec::new(),
        };
        let origin = self.origins.find(&self.table[ty].name, &members, place);
        self.met.insert(ty, origin.path());
        let shape = self.shape(ty, &origin);
        // A type that is named after its place may appear again in another place.
        if shape.is_err() || origin.zig_name == place.zig_name {
            self.met.remove(&ty);
        }
        self.define(ty, origin.path(), &origin, shape?)
    }

    fn shape(&mut self, ty: TypeIndex, origin: &Origin<'s>) -> Lowered<Shape> {
        let table = self.table;
        match &table[ty].kind {
            Kind::Enum { tag, is_open, tags } => {
                let (signed, bits) = self.backing(ty, *tag)?;
                let tag = |(name, bits): &(String, u128)| Tag {
                    name: name.clone(),
                    doc: origin.member(name).doc(),
                    bits: *bits,
                };
                Ok(Shape::Enum {
                    signed,
                    bits,
                    is_open: *is_open,
                    tags: tags.iter().map(tag).collect(),
                })
            }
            Kind::Struct { backing: Some(backing), fields, .. } => match self
                .backing(ty, *backing)?
            {
                (true, bits) if u64::from(bits) != table[ty].size * 8 => self.refuse(
                    ty,
                    "is backed by a signed integer of an odd width",
                    "use an unsigned backing integer",
                ),
                (_, bits) => {
                    Ok(Shape::Packed { bits, fields: self.fields(fields, Widths::Any, origin)? })
                }
            },
            Kind::Struct { fields, .. } => {
                let is_loose = |field: &&ZigField| {
                    let align = table[field.ty].align;
                    !field.offset.is_multiple_of(align) || align > table[ty].align
                };
                if let Some(field) = fields.iter().find(is_loose) {
                    let cause =
                        format!("aligns its field `{}` less than the field's type", field.name);
                    return self.refuse(
                        ty,
                        &cause,
                        "remove the field's `align`, or use a packed struct",
                    );
                }
                self.fields(fields, Widths::Whole, origin).map(Shape::Struct)
            }
            _ => unreachable!("only structs and enums are containers"),
        }
    }

    /// The sign and the width of the integer behind `ty`.
    fn backing(&self, ty: TypeIndex, integer: TypeIndex) -> Lowered<(bool, u32)> {
        match self.table[integer].kind {
            Kind::Int { signed, bits: bits @ ..=128, .. } => Ok((signed, bits)),
            _ => self.refuse(ty, "has more than 128 bits", "split it"),
        }
    }

    fn fields(
        &mut self,
        fields: &[ZigField],
        widths: Widths,
        owner: &Origin<'s>,
    ) -> Lowered<Vec<Field>> {
        let lower = |field: &ZigField| {
            let place = owner.member(&field.name);
            let data = self.data(field.ty, widths, &place).map_err(|Refusal { cause, fix }| {
                Refusal { cause: format!("in the field `{}`, {cause}", place.zig_name), fix }
            })?;
            let ZigField { name, offset, default, .. } = field;
            Ok(Field {
                name: name.clone(),
                doc: place.doc(),
                data,
                offset: *offset,
                default: default.clone(),
            })
        };
        fields.iter().map(lower).collect()
    }

    fn define(
        &mut self,
        ty: TypeIndex,
        path: TypePath,
        origin: &Origin<'s>,
        shape: Shape,
    ) -> Lowered<Data> {
        let ZigType { size, align, .. } = self.table[ty];
        let definition =
            Definition { zig_name: origin.zig_name.clone(), doc: origin.doc(), size, align, shape };
        let first = self.types.0.entry(path.clone()).or_insert_with(|| definition.clone());
        if *first != definition {
            let cause = format!(
                "and another type, `{}`, would both be `{}` in Rust",
                first.zig_name,
                path.as_str()
            );
            return self.refuse(
                ty,
                &cause,
                "rename one of them; if both come from one generic function, have it `return \
                struct { … }` directly, so that the type's name includes the arguments",
            );
        }
        Ok(Data::Named(path))
    }
}
