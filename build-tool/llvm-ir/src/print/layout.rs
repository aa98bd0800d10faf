//! Lists and optional parts, as things that can be formatted.

use std::fmt::{self, Display, from_fn};

/// The items with commas between them.
pub(super) fn commas<I>(items: I) -> impl Display
where
    I: IntoIterator<Item: Display> + Clone,
{
    from_fn(move |f| {
        for (index, item) in items.clone().into_iter().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            item.fmt(f)?;
        }
        Ok(())
    })
}

/// Each item after `separator`. An `Option` is a list too.
pub(super) fn each_after<I>(separator: &'static str, items: I) -> impl Display
where
    I: IntoIterator<Item: Display> + Clone,
{
    from_fn(move |f| {
        for item in items.clone() {
            f.write_str(separator)?;
            item.fmt(f)?;
        }
        Ok(())
    })
}

pub(super) fn when(condition: bool, text: &'static str) -> &'static str {
    if condition { text } else { "" }
}

/// The fields of a struct's type or value.
pub(super) fn write_struct(
    f: &mut fmt::Formatter<'_>,
    fields: &[impl Display],
    is_packed: bool,
) -> fmt::Result {
    let (open, close) = (when(is_packed, "<"), when(is_packed, ">"));
    let space = when(!fields.is_empty(), " ");
    write!(f, "{open}{{{space}{}{space}}}{close}", commas(fields))
}

/// `(params, ...)`
pub(super) fn parameter_list(params: &[impl Display], is_variadic: bool) -> impl Display {
    let comma = when(is_variadic && !params.is_empty(), ", ");
    from_fn(move |f| write!(f, "({}{comma}{})", commas(params), when(is_variadic, "...")))
}
