//! The user's files.
//!
//! Each is read once for a build, and those same bytes are hashed and compiled, so an edit in
//! between cannot put the wrong code under a key.

mod closure;
mod discover;
mod encoding;
mod host_edits;
mod outline;
mod repeated_arrays;
mod scan;
mod token;
mod tokens;
mod warnings;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use camino::{Utf8Path, Utf8PathBuf};
pub(crate) use closure::Sources;
pub(crate) use discover::{kernel_files, zig_files, zig_paths};
pub(crate) use outline::Scope;
pub(crate) use scan::{Export, FunctionSite, LinkedVariable, Scan};
pub(crate) use token::unescape;
pub(crate) use tokens::Doc;

use crate::cache::Key;
use crate::diagnostic::{Diagnostic, Location, Result};
use crate::limits;

pub(crate) struct SourceFile {
    pub(crate) path: Utf8PathBuf,
    pub(crate) bytes: Vec<u8>,
    pub(crate) key: Key,
    /// Empty unless it is a Zig file.
    pub(crate) scan: Scan,
}

impl SourceFile {
    pub(crate) fn location(&self, span: Range<usize>) -> Location {
        Location::new(&self.path, &self.bytes, span)
    }

    /// Its names, keywords and numbers.
    fn words(&self) -> impl Iterator<Item = &[u8]> {
        let tokens = if self.path.extension() == Some("zig") {
            token::tokenize(&self.bytes)
        } else {
            Vec::new()
        };
        tokens
            .into_iter()
            .filter(|token| token.kind == token::Kind::Word)
            .map(|token| &self.bytes[token.span])
    }
}

/// A file as a build found it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// Where it looked.
    pub path: Utf8PathBuf,
    /// `Key::of` the bytes, if it could read any.
    pub content: Option<Key>,
}

impl Input {
    /// The `content` of a file now. One that a build refuses to read counts by the reason.
    pub fn content_of(path: &Utf8Path) -> Option<Key> {
        read_bytes(path)
            .map_or_else(|why| Some(Key::of(why.to_string())), |bytes| bytes.map(Key::of))
    }
}

/// Reads files, and remembers them.
#[derive(Default)]
pub(crate) struct Reader(Mutex<BTreeMap<Utf8PathBuf, Result<Option<Arc<SourceFile>>>>>);

impl Reader {
    /// `None` if there is no such file, which Zig reports better than we could.
    pub(crate) fn read(&self, path: &Utf8Path) -> Result<Option<Arc<SourceFile>>> {
        self.files().entry(path.to_owned()).or_insert_with(|| read(path)).clone()
    }

    /// Every file that was asked for, found or not.
    pub(crate) fn inputs(&self) -> Vec<Input> {
        let content =
            |file: &Result<Option<Arc<SourceFile>>>| Some(file.as_ref().ok()?.as_ref()?.key);
        self.files()
            .iter()
            .map(|(path, file)| Input { path: path.clone(), content: content(file) })
            .collect()
    }

    /// What looks like a mistake in the files so far.
    pub(crate) fn warnings(&self) -> Vec<Diagnostic> {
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
