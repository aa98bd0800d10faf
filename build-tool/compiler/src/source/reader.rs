//! Reads each file once for a build. The same bytes are hashed and compiled, so an edit in between
//! cannot put the wrong code under a key.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};

use super::file::SourceFile;
use super::scan::Scan;
use super::{encoding, warnings};
use crate::diagnostic::{Diagnostic, Result};
use crate::key::Key;
use crate::limits;

/// A file as a build found it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// The path at which the build looked.
    pub path: Utf8PathBuf,
    /// `Key::of` the file's bytes, if the build could read them.
    pub content: Option<Key>,
}

impl Input {
    /// The current `content` of a file. For a file that a build refuses to read, the reason is
    /// hashed instead.
    pub fn content_of(path: &Utf8Path) -> Option<Key> {
        read_bytes(path)
            .map_or_else(|why| Some(Key::of(why.to_string())), |bytes| bytes.map(Key::of))
    }
}

/// Reads files, and remembers them.
#[derive(Default)]
pub struct Reader(Mutex<BTreeMap<Utf8PathBuf, Result<Option<Arc<SourceFile>>>>>);

impl Reader {
    /// `None` if there is no such file, which Zig reports better than we could.
    pub fn read(&self, path: &Utf8Path) -> Result<Option<Arc<SourceFile>>> {
        self.files().entry(path.to_owned()).or_insert_with(|| read(path)).clone()
    }

    /// Every file that was asked for, found or not.
    pub fn inputs(&self) -> Vec<Input> {
        let content =
            |file: &Result<Option<Arc<SourceFile>>>| Some(file.as_ref().ok()?.as_ref()?.key);
        self.files()
            .iter()
            .map(|(path, file)| Input { path: path.clone(), content: content(file) })
            .collect()
    }

    /// What looks like a mistake in the files so far.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        warnings::of(&Vec::from_iter(self.files().values().flatten().flatten().cloned()))
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<Utf8PathBuf, Result<Option<Arc<SourceFile>>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn read_bytes(path: &Utf8Path) -> Result<Option<Vec<u8>>> {
    let unreadable = |error| Diagnostic::io("read", path, error);
    let metadata = match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        metadata => metadata.map_err(unreadable)?,
    };
    if metadata.is_dir() {
        return Ok(None);
    }
    // Reading a pipe or a device may never end.
    if !metadata.is_file() {
        return Err(Diagnostic::io("read", path, "it is not an ordinary file").into());
    }
    limits::check_size(path, metadata.len())?;
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => Ok(Some(bytes.map_err(unreadable)?)),
    }
}

fn read(path: &Utf8Path) -> Result<Option<Arc<SourceFile>>> {
    let Some(bytes) = read_bytes(path)? else { return Ok(None) };
    let is_zig = path.extension() == Some("zig");
    if is_zig {
        encoding::check(path, &bytes)?;
    }
    let scan = if is_zig { Scan::of(&bytes) } else { Scan::default() };
    Ok(Some(Arc::new(SourceFile { path: path.to_owned(), key: Key::of(&bytes), bytes, scan })))
}
