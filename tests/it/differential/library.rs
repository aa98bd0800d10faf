//! The Zig that random programs call.

use std::sync::LazyLock;

use regex_lite::Regex;

/// These are part of the program's own file.
const HELPERS: [&str; 3] = [
    include_str!("zig/values.zig"),
    include_str!("zig/casts.zig"),
    include_str!("zig/vectors.zig"),
];

/// A file whose public functions the generator chooses from.
pub(super) struct Family {
    name: &'static str,
    source: &'static str,
    pub(super) operations: Vec<Operation>,
}

#[derive(Clone)]
pub(super) struct Operation {
    /// Such as `integer.addWrap`.
    pub(super) name: String,
    pub(super) operand_count: usize,
}

macro_rules! families {
    ($($family:ident = $name:literal,)*) => {
        $(pub(super) static $family: LazyLock<Family> =
            LazyLock::new(|| Family::new($name, include_str!(concat!("zig/", $name, ".zig"))));)*

        static FAMILIES: &[&LazyLock<Family>] = &[$(&$family),*];
    };
}

families! {
    INTEGER = "integer",
    FLOAT = "float",
    MASK = "mask",
    COMPARE = "compare",
    MEMORY = "memory",
}

impl Family {
    fn new(name: &'static str, source: &'static str) -> Self {
        let header = Regex::new(r"pub fn (\w+)\((.*)").unwrap();
        let operations = header.captures_iter(source).map(|found| Operation {
            name: format!("{name}.{}", &found[1]),
            operand_count: found[2].matches(':').count(),
        });
        Self { name, source, operations: operations.collect() }
    }
}

pub(super) fn source() -> String {
    let families = FAMILIES
        .iter()
        .map(|each| format!("const {} = struct {{\n{}}};\n", each.name, each.source));
    // Only the start of a file can have its comment.
    (HELPERS.concat() + &String::from_iter(families)).replace("//!", "//")
}
