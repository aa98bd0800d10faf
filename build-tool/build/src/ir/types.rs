//! The parts of aggregate types.

use super::{Module, text};

/// What a type is made of.
pub(crate) enum Aggregate<'a> {
    Struct { fields: Vec<&'a str>, is_packed: bool },
    Array { len: usize, element: &'a str },
}

impl Module {
    /// `None` for a scalar or a vector.
    pub(crate) fn aggregate<'a>(&'a self, ty: &'a str) -> Option<Aggregate<'a>> {
        let fields = |inside| text::split(inside, b',').collect();
        if ty.starts_with('%') {
            self.aggregate(
                self.other
                    .iter()
                    .find_map(|line| line.strip_prefix(ty)?.strip_prefix(" = type "))?,
            )
        } else if let Some(inside) = ty.strip_prefix("<{") {
            Some(Aggregate::Struct { fields: fields(inside.strip_suffix("}>")?), is_packed: true })
        } else if let Some(inside) = ty.strip_prefix('{') {
            Some(Aggregate::Struct { fields: fields(inside.strip_suffix('}')?), is_packed: false })
        } else {
            let (len, element) = ty.strip_prefix('[')?.strip_suffix(']')?.split_once(" x ")?;
            Some(Aggregate::Array { len: len.parse().ok()?, element })
        }
    }
}
