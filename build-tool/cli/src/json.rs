//! `--message-format json`: Zig's errors in the form in which Cargo passes on rustc's.

use std::io::Write;

use camino::Utf8Path;
use cargo_metadata::{CompilerMessage, Message, Package};
use serde_json::{Value, json};
use zigkernel_build::tool::{Diagnostic, Location};

pub(crate) fn print_message(
    diagnostic: &Diagnostic,
    package: &Package,
    root: &Utf8Path,
    color: bool,
) {
    let mut message = message(diagnostic, root);
    message["rendered"] = diagnostic.render(Some(root), color).into();
    message["$message_type"] = "diagnostic".into();
    print(&json!({
        "reason": "compiler-message",
        "package_id": package.id,
        "manifest_path": package.manifest_path,
        "target": package.targets.iter().find(|target| target.is_custom_build()).or(package.targets.first()),
        "message": message,
    }));
}

pub(crate) fn print_compiler_message(message: &CompilerMessage) {
    print(&json!(Message::CompilerMessage(message.clone())));
}

pub(crate) fn print_build_finished(success: bool) {
    print(&json!({ "reason": "build-finished", "success": success }));
}

fn print(value: &Value) {
    // A write error means that the reader has closed the pipe, so it is ignored.
    _ = writeln!(std::io::stdout(), "{value}");
}

fn message(diagnostic: &Diagnostic, root: &Utf8Path) -> Value {
    json!({
        "message": diagnostic.message,
        "code": null,
        "level": diagnostic.severity.name(),
        "spans": diagnostic.location.iter().map(|location| span(location, root)).collect::<Vec<_>>(),
        "children": diagnostic.children.iter().map(|child| message(child, root)).collect::<Vec<_>>(),
        "rendered": null,
    })
}

fn span(location: &Location, root: &Utf8Path) -> Value {
    // rustc counts columns in characters, from 1.
    let column =
        |offset| 1 + location.text.char_indices().take_while(|&(index, _)| index < offset).count();
    let (start, end) =
        (location.span.start, location.span.end.min(location.text.len()).max(location.span.start));
    json!({
        "file_name": location.path.strip_prefix(root).unwrap_or(&location.path),
        "byte_start": location.line_start + start,
        "byte_end": location.line_start + end,
        "line_start": location.line,
        "line_end": location.line,
        "column_start": column(start),
        "column_end": column(end),
        "is_primary": true,
        "text": [{ "text": location.text, "highlight_start": column(start), "highlight_end": column(end) }],
        "label": null,
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    })
}
