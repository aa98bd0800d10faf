//! The constants marked `@host`.

use super::lower::{Lowering, Refusal};
use super::origin::{Origin, Origins};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::interface::{Constant, ConstantValue, Data, Shape, TypePath, Types, Value};
use crate::probe::{Item, Kind, Report};
use crate::rust_names::constant_name;
use crate::stage::Stage;

pub(super) fn read<'s>(
    reports: &[Report],
    stage: &Stage<'s>,
    origins: &Origins<'s>,
    types: &mut Types,
) -> Result<Vec<Constant>> {
    let mut constants = Vec::new();
    for file in stage.sources.files.values() {
        let owner = stage.namespace(&file.path);
        for entry in file.scan.outline.host_constants() {
            let is_its = |report: &&Report| {
                matches!(report.item, Item::Constant { .. })
                    && report.symbol == entry.name
                    && report.owner == owner
            };
            // Zig does not look at a file that nothing uses.
            let Some(report) = reports.iter().find(is_its) else { continue };
            let (name, place) = (&entry.name, origins.declaration(&file.scan, &entry.name));
            let value = value_of(report, &mut Lowering::new(&report.types, origins, types), &place);
            let constant = value.and_then(|value| require_plain(value, types)).map_err(
                |Refusal { cause, fix }| {
                    let error =
                        Diagnostic::error(format!("`{name}` cannot be a Rust constant: {cause}"));
                    Error::from(error.at(file.location(entry.name_span.clone())).help(fix))
                },
            );
            let path = TypePath::new(&place.module, &constant_name(name));
            constants.push(constant.map(|value| Constant {
                path,
                zig_name: name.clone(),
                doc: place.doc(),
                value,
            }));
        }
    }
    Error::gather(constants)
}

fn value_of<'s>(
    report: &Report,
    lowering: &mut Lowering<'_, 's>,
    place: &Origin<'s>,
) -> std::result::Result<ConstantValue, Refusal> {
    let Item::Constant { ty, is_text, ref value } = report.item else {
        unreachable!("the caller has looked for a constant")
    };
    let (true, &Kind::Array { len, .. }) = (is_text, &report.types[ty].kind) else {
        return Ok(ConstantValue::Data(lowering.by_value(ty, place)?, value.clone()));
    };
    let byte = |value: &Value| if let Value::Bits(bits) = value { *bits as u8 } else { 0 };
    let bytes = match value {
        Value::List(values) => values.iter().map(byte).collect(),
        Value::Repeat(value) => vec![byte(value); len as usize],
        _ => Vec::new(),
    };
    let invalid = |_| Refusal {
        cause: "it is not UTF-8".to_owned(),
        fix: "make it an array of bytes, with `.*`".to_owned(),
    };
    String::from_utf8(bytes).map(ConstantValue::Text).map_err(invalid)
}

/// Rejects the types that Rust cannot construct in a `const`.
fn require_plain(
    constant: ConstantValue,
    types: &Types,
) -> std::result::Result<ConstantValue, Refusal> {
    match &constant {
        ConstantValue::Data(data, value) if !is_plain(data, value, types) => Err(Refusal {
            cause: "it holds a pointer, a packed struct, an unnamed tag or `undefined`".to_owned(),
            fix: "use numbers, booleans, text and enums, or arrays and structs of numbers"
                .to_owned(),
        }),
        _ => Ok(constant),
    }
}

fn is_plain(data: &Data, value: &Value, types: &Types) -> bool {
    let elements = |element| match value {
        Value::Repeat(value) => is_plain(element, value, types),
        Value::List(values) => values.iter().all(|value| is_plain(element, value, types)),
        _ => false,
    };
    match (data, value) {
        (Data::Array { element, .. }, _) => elements(element),
        (Data::Named(path), _) => match (&types[path].shape, value) {
            (Shape::Vector { element, .. }, _) => elements(element),
            (Shape::Struct(fields), Value::List(values)) => {
                fields.iter().zip(values).all(|(field, value)| is_plain(&field.data, value, types))
            }
            (Shape::Enum { tags, .. }, Value::Bits(bits)) => {
                tags.iter().any(|tag| tag.bits == *bits)
            }
            _ => false,
        },
        (_, value) => matches!(value, Value::Bits(_)),
    }
}
