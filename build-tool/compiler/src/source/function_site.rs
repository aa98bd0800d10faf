//! Where a function is written.

use std::ops::Range;

use super::tokens::Doc;

#[derive(Debug)]
pub(crate) struct FunctionSite {
    pub(crate) name: String,
    pub(crate) name_span: Range<usize>,
    pub(crate) doc: Doc,
    /// Each parameter's doc comment and place.
    pub(crate) params: Vec<(Doc, Range<usize>)>,
    pub(crate) param_names: Vec<String>,
    pub(crate) is_exported: bool,
    /// The last word in its `callconv(…)`.
    pub(crate) convention: Option<String>,
    /// From `{` to `}`.
    pub(crate) body: Range<usize>,
    /// The first place in the body where a statement can go.
    pub(crate) opening: usize,
    /// The constants that its directives name, each with its location in the directive.
    pub(crate) constants: Vec<(String, Range<usize>)>,
}

impl FunctionSite {
    pub(crate) fn says_kernel(&self) -> bool {
        matches!(self.convention.as_deref(), Some("kernel" | "nvptx_kernel"))
    }

    /// The doc comments of the function and of its parameters.
    pub(crate) fn docs(&self) -> impl Iterator<Item = &Doc> + Clone {
        [&self.doc].into_iter().chain(self.params.iter().map(|(doc, _)| doc))
    }

    /// The functions that enclose this one, innermost first.
    pub(crate) fn enclosing<'a>(&self, all: &'a [Self]) -> impl Iterator<Item = &'a Self> {
        all.iter().rev().filter(|outer| outer.body.contains(&self.name_span.start))
    }
}
