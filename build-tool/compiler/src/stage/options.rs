//! The `build_options` module.

use std::collections::BTreeMap;

use crate::settings::OptionValue;

pub fn options_module(options: &BTreeMap<String, OptionValue>) -> String {
    options
        .iter()
        .map(|(name, value)| format!("pub const @{} = {};\n", zig_string(name), literal(value)))
        .collect()
}

fn literal(value: &OptionValue) -> String {
    match value {
        OptionValue::Bool(value) => value.to_string(),
        OptionValue::Integer(value) => value.to_string(),
        OptionValue::Float(value) => format!("{value:?}"),
        OptionValue::Text(text) => zig_string(text),
        OptionValue::List(items) => {
            format!(".{{ {} }}", items.iter().map(literal).collect::<Vec<_>>().join(", "))
        }
    }
}

pub(super) fn zig_string(text: &str) -> String {
    // Zig knows all of the escapes that this writes.
    format!("\"{}\"", text.as_bytes().escape_ascii())
}
