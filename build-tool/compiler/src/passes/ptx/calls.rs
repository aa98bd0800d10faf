//! Follows the calls of a kernel.

use std::collections::{BTreeSet, HashMap};

use zigkernel_ptx::{Listing, Span};

/// A function that is declared and then defined ends up with its definition.
pub(super) fn function_spans<'a>(ptx: &Listing<'a>) -> HashMap<&'a str, Span> {
    ptx.functions().map(|(function, span)| (function.name, span)).collect()
}

/// The kernel's own name, and every name used as an operand in the kernel or in a function that it
/// reaches.
pub(super) fn names_reached<'a>(
    kernel: &'a str,
    ptx: &Listing<'a>,
    function_spans: &HashMap<&str, Span>,
) -> BTreeSet<&'a str> {
    let (mut names, mut pending) = (BTreeSet::from([kernel]), vec![kernel]);
    while let Some(name) = pending.pop() {
        if let Some(span) = function_spans.get(name) {
            pending.extend(ptx.operand_names_in(span).filter(|name| names.insert(name)));
        }
    }
    names
}
