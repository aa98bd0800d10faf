//! Path helpers and atomic file writes.

use std::fs;
use std::io::{self, Write};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::diagnostic::{Diagnostic, Result};

/// Resolves `.` and `..` in an absolute path by its text alone, as Zig does for imports.
pub fn normalize(path: &Utf8Path) -> Utf8PathBuf {
    let mut normal = Utf8PathBuf::new();
    for component in path.components() {
        match component {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

/// The relative path from `base` to `path`, both normalised, with `/` on every platform.
pub fn relative(path: &Utf8Path, base: &Utf8Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| "..");
    up.chain(path.iter().skip(shared)).collect::<Vec<_>>().join("/")
}

pub(crate) fn read(path: &Utf8Path) -> Result<Vec<u8>> {
    Ok(fs::read(path).map_err(|error| Diagnostic::io("read", path, error))?)
}

/// Creates the folder if necessary, and replaces the file atomically.
pub fn write_atomically(path: &Utf8Path, contents: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        // With `create_new`, the file gets normal permissions instead of a temporary file's.
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        file.write_all(contents)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    Ok(write().map_err(|error| Diagnostic::io("write", path, error))?)
}

/// Skips the write if the file already has these contents, so that its mtime is unchanged.
pub fn write_if_changed(path: &Utf8Path, contents: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        Ok(())
    } else {
        write_atomically(path, contents)
    }
}

pub fn utf8(path: std::path::PathBuf) -> Result<Utf8PathBuf> {
    Utf8PathBuf::from_path_buf(path).map_err(|path| {
        Diagnostic::error(format!("the path {} is not UTF-8", path.display()))
            .help("rename it")
            .into()
    })
}

/// The value of an environment variable, unless it is unset or empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(|value| value.to_string_lossy().into_owned())
}
