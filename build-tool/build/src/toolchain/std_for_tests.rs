//! A copy of Zig's standard library in which `std.testing` and `std.debug.print` work on a GPU.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use walkdir::WalkDir;
use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::files::{relative, utf8};

use crate::session::Session;

const USE_OUR_ZIG: &str = "use the Zig that `cargo zigkernel setup` installs";

struct Edit {
    file: &'static str,
    /// The new text goes after this.
    after: &'static str,
    new: &'static str,
}

const EDITS: [Edit; 3] = [
    // The root file is the test runner.
    Edit {
        file: "debug.zig",
        after: "pub fn print(comptime fmt: []const u8, args: anytype) void {",
        new: " if (true) return @import(\"root\").print(fmt, args);",
    },
    Edit {
        file: "testing.zig",
        after: "pub const allocator = if (builtin.is_test) ",
        new: "@import(\"root\").allocator else if (false) ",
    },
    // The standard library's own diff of two slices needs a terminal.
    Edit {
        file: "testing.zig",
        after: "    if (!backend_can_print) return error.TestExpectedEqual;",
        new: " if (true) { failPrint(\"slices differ. first difference occurs at index {d}\\n\", .{diff_index}); \
              return error.TestExpectedEqual; }",
    },
];

/// A folder for `--zig-lib-dir`.
pub(super) fn prepare(session: &Session<'_>) -> Result<Utf8PathBuf> {
    let real = session.zig()?.std_folder(session).ok_or_else(|| {
        Diagnostic::error("`zig env` does not say where Zig's `std` is").help(USE_OUR_ZIG)
    })?;
    let mut copies = Vec::new();
    for entry in WalkDir::new(&real).sort_by_file_name() {
        let path = utf8(entry.map_err(|error| Diagnostic::io("read", &real, error))?.into_path())?;
        if path.extension() == Some("zig") {
            let name = relative(&path, &real);
            copies.push((format!("std/{name}"), edited(&path, &name)?));
        }
    }
    session.cache.zig_module(&Vec::from_iter(copies.iter().map(|(name, text)| (&**name, &**text))))
}

fn edited(path: &Utf8Path, name: &str) -> Result<String> {
    let mut text = fs::read_to_string(path).map_err(|error| Diagnostic::io("read", path, error))?;
    for edit in EDITS.iter().filter(|edit| edit.file == name) {
        let start = text.find(edit.after).ok_or_else(|| {
            Diagnostic::error(format!(
                "{path} does not have the contents that `test --device` expects"
            ))
            .help(USE_OUR_ZIG)
        })?;
        text.insert_str(start + edit.after.len(), edit.new);
    }
    Ok(text)
}
