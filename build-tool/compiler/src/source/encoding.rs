//! Rejects a Zig file whose encoding or line endings would hide all of its code from us.

use camino::Utf8Path;

use crate::diagnostic::{Diagnostic, Result};

pub(super) fn check(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    // A stray zero byte is left to Zig, which shows its place.
    let start = &bytes[..bytes.len().min(64)];
    let is_marked = matches!(start, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let (form, fix) = if is_marked || start.iter().filter(|&&byte| byte == 0).count() > 3 {
        ("is UTF-16 or UTF-32", "save it as UTF-8")
    } else if bytes.contains(&b'\r') && !bytes.contains(&b'\n') {
        ("ends its lines in CR alone", "save the file with LF or CRLF line endings")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("{path} {form}, which Zig cannot read")).help(fix).into())
}
