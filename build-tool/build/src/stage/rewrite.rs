//! The edits to a staged Zig file. None adds or removes a line.

use std::borrow::Cow;

use super::Probes;
use super::options::zig_string;
use crate::probe;
use crate::source::{Export, SourceFile};

/// A kernel that `is_foreign` stays in its own file's module: it is not exported here.
pub(super) fn rewrite(
    file: &SourceFile,
    is_foreign: impl Fn(&Export) -> bool,
    probes: Probes,
) -> Cow<'_, [u8]> {
    let call = |function: &str| format!("@import(\"{}\").{function}", probe::MODULE);

    let mut edits = Vec::new();
    for export in &file.scan.exports {
        match export {
            Export::Function { keyword, says_kernel: true, .. } if is_foreign(export) => {
                edits.push((keyword.clone(), " ".repeat(keyword.len())));
            }
            Export::Builtin(span) if is_foreign(export) => {
                edits.push((span.clone(), call("exportUnlessKernel")))
            }
            _ if probes == Probes::Without => {}
            Export::Builtin(span) => edits.push((span.clone(), call("exportAndReport"))),
            Export::Function { function, .. } => {
                let function = &file.scan.functions[*function];
                let (name, end) = (zig_string(&function.name), function.body.end);
                edits.push((
                    end..end,
                    format!(
                        " comptime {{ {}({name}, @TypeOf(@This().@{name})); }}",
                        call("report")
                    ),
                ));
            }
        }
    }

    edits.sort_by_key(|(span, _)| span.start);
    let mut bytes = Cow::Borrowed(&file.bytes[..]);
    for (span, replacement) in edits.into_iter().rev() {
        bytes.to_mut().splice(span, replacement.into_bytes());
    }
    bytes
}
