//! The part of Zig's standard library that most kernels need.
//!
//! Zig loads all 550 files of the library before it looks at any, which takes longer than compiling
//! a kernel. So it first gets a copy of some 55, in which the import of any other leads to a file
//! that does not compile. Zig analyses only what is used: if it succeeds, it has seen nothing that
//! differs from the real library. If it fails, it runs again with that.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use crate::session::Session;
use zigkernel_compiler::files::{normalize, relative, variable};

/// What the compiler itself and the device library use, and what is common in kernels.
const FILES: [&str; 13] = [
    "SemanticVersion.zig",
    "Target.zig",
    "Target/nvptx.zig",
    "atomic.zig",
    "debug.zig",
    "enums.zig",
    "lang.zig",
    "math.zig",
    "mem.zig",
    "meta.zig",
    "simd.zig",
    "start.zig",
    "std.zig",
];

/// Without their subfolders.
const FOLDERS: [&str; 2] = ["lang", "math"];

const ABSENT: (&str, &str) = ("std/absent.zig", "comptime {\n    @compileError(\"absent\");\n}\n");

/// A folder for `--zig-lib-dir`, unless there is no making one.
pub(super) fn prepare(session: &Session<'_>) -> Option<Utf8PathBuf> {
    if variable("ZIG_LIB_DIR").is_some() {
        return None;
    }
    let real = session.zig().ok()?.std_folder(session)?;
    let mut kept = BTreeSet::from(FILES.map(|name| real.join(name)));
    for folder in FOLDERS {
        let entries = real.join(folder).read_dir_utf8().ok()?.flatten();
        kept.extend(entries.map(|entry| entry.into_path()).filter(|path| path.is_file()));
    }
    let copy = |path: &Utf8PathBuf| {
        let text = confined(&fs::read_to_string(path).ok()?, path.parent()?, &kept, &real);
        Some((format!("std/{}", relative(path, &real)), text))
    };
    let copies: Vec<_> = kept.iter().map(copy).collect::<Option<_>>()?;
    let files = copies.iter().map(|(name, text)| (&**name, &**text)).chain([ABSENT]);
    session.cache.zig_module(&Vec::from_iter(files)).ok()
}

/// `text`, from a file in `folder`, with no import of a file that is not `kept`.
fn confined(text: &str, folder: &Utf8Path, kept: &BTreeSet<Utf8PathBuf>, std: &Utf8Path) -> String {
    let absent = relative(&std.join("absent.zig"), folder);
    let mut parts = text.split('@');
    let mut confined = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let import = part.strip_prefix("import(\"").and_then(|rest| rest.split_once('"'));
        confined.push('@');
        match import.filter(|(path, _)| path.ends_with(".zig")) {
            Some((path, rest)) if !kept.contains(&normalize(&folder.join(path))) => {
                confined.extend(["import(\"", &absent, "\"", rest]);
            }
            _ => confined.push_str(part),
        }
    }
    confined
}
