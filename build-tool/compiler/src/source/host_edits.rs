//! What in a file must change for `zig test` to compile it for the host.

use std::ops::Range;

use super::tokens::Tokens;

#[derive(Debug, Default)]
pub(crate) struct HostEdits {
    /// Each thing that only a GPU has, and what stands in for it.
    pub(crate) replacements: Vec<(Range<usize>, &'static str)>,
    /// Each `test` block, whole.
    pub(crate) tests: Vec<Range<usize>>,
}

impl HostEdits {
    pub(super) fn of(tokens: &Tokens<'_>) -> Self {
        let mut edits = Self::default();
        for (index, token) in tokens.list.iter().enumerate() {
            let before = |distance| index.checked_sub(distance).map(|index| tokens.bytes(index));
            let is_argument_of = |name: &[u8]| before(1) == Some(b".") && before(3) == Some(name);
            let replacement = match tokens.bytes(index) {
                // What is not exported is compiled only if a test uses it.
                b"export" => "      ",
                b"@export" => "if (false) @export",
                b"kernel" | b"nvptx_kernel" | b"nvptx_device" if is_argument_of(b"callconv") => {
                    "auto"
                }
                b"shared" | b"global" | b"constant" if is_argument_of(b"addrspace") => "generic",
                b"test" => {
                    let body = (index + 1..index + 3).find(|&next| tokens.bytes(next) == b"{");
                    let end = body.and_then(|body| tokens.partner(body));
                    edits.tests.extend(end.map(|end| token.span.start..tokens.list[end].span.end));
                    continue;
                }
                _ => continue,
            };
            edits.replacements.push((token.span.clone(), replacement));
        }
        edits
    }
}
