//! The subset of Zig's standard library that most kernels need.
//!
//! Zig loads all 550 files of the library before it analyses any, which takes longer than compiling
//! a kernel. So the first attempt uses a copy of about 55 files, in which importing any other file
//! leads to a stub that does not compile. Zig analyses only what is used, so if the attempt
//! succeeds, Zig saw nothing that differs from the real library. If it fails, Zig runs again with
//! the real library.

use std::collections::BTreeSet;
use std::fs;

use camino::{Utf8Path, Utf8PathBuf};

use crate::session::Session;
use zigkernel_compiler::files::{normalize, relative};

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

/// The folders to copy, without their subfolders.
const FOLDERS: [&str; 2] = ["lang", "math"];

const ABSENT: (&str, &str) = ("std/absent.zig", "comptime {\n    @compileError(\"absent\");\n}\n");

/// A folder for `--zig-lib-dir`, or `None` if it cannot be created.
pub(super) fn prepare(session: &Session<'_>) -> Option<Utf8PathBuf> {
    let real = session.zig().ok()?.std_folder(session)?;
    let mut kept = BTreeSet::from(FILES.map(str::to_owned));
    for folder in FOLDERS {
        let entries = real.join(folder).read_dir_utf8().ok()?.flatten();
        let files = entries.filter(|entry| entry.path().is_file());
        kept.extend(files.map(|entry| format!("{folder}/{}", entry.file_name())));
    }
    let copy = |name: &String| {
        let text = fs::read_to_string(real.join(name)).ok()?;
        Some((format!("std/{name}"), confined(&text, Utf8Path::new(name).parent()?, &kept)))
    };
    let copies: Vec<_> = kept.iter().map(copy).collect::<Option<_>>()?;
    let files = copies.iter().map(|(name, text)| (&**name, &**text)).chain([ABSENT]);
    session.cache.zig_module(&Vec::from_iter(files)).ok()
}

/// Rewrites `text`, from a file in `folder`, so that it imports only `kept` files. Paths are
/// relative to `std`.
fn confined(text: &str, folder: &Utf8Path, kept: &BTreeSet<String>) -> String {
    const IMPORT: &str = "@import(\"";
    let absent = relative("absent.zig".into(), folder);
    let is_kept = |path| kept.contains(&relative(&normalize(&folder.join(path)), "".into()));
    let (mut confined, mut copied) = (String::with_capacity(text.len()), 0);
    for (at, _) in text.match_indices('@') {
        if let Some((path, _)) = text[at..].strip_prefix(IMPORT).and_then(|it| it.split_once('"'))
            && path.ends_with(".zig")
            && !is_kept(path)
        {
            let start = at + IMPORT.len();
            confined.extend([&text[copied..start], &absent]);
            copied = start + path.len();
        }
    }
    confined + &text[copied..]
}
