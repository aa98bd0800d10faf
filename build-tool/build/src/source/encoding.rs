//! Refuses a Zig file that was saved in a form in which we would see no code at all.

use camino::Utf8Path;

use crate::diagnostic::{Diagnostic, Result};

pub(super) fn check(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    // With or without a byte-order mark, one of the first characters is ASCII, and has a zero byte.
    let (form, fix) = if bytes.iter().take(64).any(|&byte| byte == 0) {
        ("is UTF-16 or UTF-32", "save it as UTF-8")
    } else if bytes.contains(&b'\r') && !bytes.contains(&b'\n') {
        ("ends its lines in CR alone", "save it with LF or CRLF")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("{path} {form}, which Zig cannot read")).help(fix).into())
}
