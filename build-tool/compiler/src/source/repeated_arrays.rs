//! Finds two `SharedArray`s that were meant to be separate, but share the same memory.

use std::collections::HashMap;
use std::ops::Range;

use super::tokens::Tokens;

/// Each `SharedArray(…)` that repeats an earlier one, paired with the earlier one. Both must be in
/// the same function, or both outside any.
pub(super) fn find(
    tokens: &Tokens<'_>,
    function_bodies: &[Range<usize>],
) -> Vec<[Range<usize>; 2]> {
    let mut seen = HashMap::new();
    let calls = (0..tokens.list.len())
        .filter(|&index| tokens.bytes(index) == b"SharedArray" && tokens.bytes(index + 1) == b"(");
    let repeats = calls.filter_map(|name| {
        let close = tokens.partner(name + 1)?;
        let span = tokens.list[name].span.start..tokens.list[close].span.end;
        let function = function_bodies.iter().rposition(|body| body.contains(&span.start));
        let arguments: Vec<_> = (name + 2..close)
            .map(|index| tokens.bytes(index))
            .filter(|&word| word != b",")
            .collect();
        let first = seen.entry((function, arguments)).or_insert(span.clone()).clone();
        (first != span).then_some([span, first])
    });
    repeats.collect()
}
