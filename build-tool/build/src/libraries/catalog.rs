//! The list of the Rust types and constants that a library has generated, so that its dependents can use those.
//!
//! Vendored crates hold it, so every release must compute the same hashes.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_128;
use zigkernel_compiler::interface::{
    Constant, ConstantValue, Data, Field, Shape, TypePath, Types, Value,
};

/// The catalog's file name in a package's output.
pub(crate) const CATALOG: &str = "types.json";

/// The hash of each type's layout, and of each constant's value, by its path in the library's bindings.
pub(crate) type Catalog = BTreeMap<String, String>;

/// The catalogs by package name.
pub(crate) type Catalogs = BTreeMap<String, Catalog>;

/// What comes before the path of a constant.
pub(crate) const CONSTANT: &str = "const ";

pub(crate) fn catalog<'a>(types: &Types, constants: impl Iterator<Item = &'a Constant>) -> Catalog {
    let mut catalog = Catalog::from_iter(
        types.0.keys().map(|path| (path.as_str().to_owned(), layout_hash(path, types))),
    );
    for Constant { path, value, .. } in constants {
        let text = match value {
            ConstantValue::Text(text) => text.clone(),
            ConstantValue::Data(_, value) => describe_value(value),
        };
        catalog.insert(
            format!("{CONSTANT}{}", path.as_str()),
            format!("{:032x}", xxh3_128(text.as_bytes())),
        );
    }
    catalog
}

fn describe_value(value: &Value) -> String {
    match value {
        Value::Bits(bits) => format!("{bits};"),
        Value::Repeat(value) => format!("repeat {}", describe_value(value)),
        Value::List(values) => {
            format!("[{}]", String::from_iter(values.iter().map(describe_value)))
        }
        Value::Unset => String::new(),
    }
}

/// Hashes the names and offsets within the type, but no path, since paths differ between packages.
pub(crate) fn layout_hash(path: &TypePath, types: &Types) -> String {
    let definition = &types[path];
    let fields = |fields: &[Field]| {
        String::from_iter(fields.iter().map(|field| {
            format!(
                "{:?} {} {};",
                field.name.as_bytes(),
                field.offset,
                describe(&field.data, types)
            )
        }))
    };
    let shape = match &definition.shape {
        Shape::Struct(list) => format!("struct {}", fields(list)),
        Shape::Packed { bits, fields: list } => format!("packed {bits} {}", fields(list)),
        Shape::Enum { signed, bits, is_open, tags } => {
            let tags = String::from_iter(
                tags.iter().map(|tag| format!("{:?} {};", tag.name.as_bytes(), tag.bits)),
            );
            format!("enum {signed} {bits} {is_open} {tags}")
        }
        Shape::Vector { len, element } => format!("vector {len} {}", describe(element, types)),
    };
    format!(
        "{:032x}",
        xxh3_128(format!("{} {} {shape}", definition.size, definition.align).as_bytes())
    )
}

fn describe(data: &Data, types: &Types) -> String {
    match data {
        Data::Bool => "bool".to_owned(),
        Data::Int { signed, bits } => format!("int {signed} {bits}"),
        Data::Size { signed } => format!("size {signed}"),
        Data::Float { bits } => format!("float {bits}"),
        Data::Array { len, element } => format!("array {len} {}", describe(element, types)),
        // The pointee is left out, since it can lead back to this type.
        Data::Pointer { is_slice, .. } => format!("pointer {is_slice}"),
        Data::Named(path) => layout_hash(path, types),
    }
}
