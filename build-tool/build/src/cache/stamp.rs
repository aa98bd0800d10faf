//! Detects whether files are unchanged, without reading them.

use std::hash::Hash;
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};

use super::folder::Cache;
use super::tool::tool_key;
use zigkernel_compiler::Key;

/// The metadata of a file, which changes whenever the file does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    /// The mtime, which programs can set to any value.
    pub modified: SystemTime,
    len: u64,
    /// The inode and the ctime, which no program can set.
    identity: (u64, i64, i64),
}

impl Stamp {
    /// `None` if there is nothing at `path`.
    pub fn of(path: &Utf8Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = Default::default();
        Some(Self { modified: metadata.modified().ok()?, len: metadata.len(), identity })
    }
}

impl Cache {
    /// Notes the present state of the files that `work` depended on.
    pub fn note_done(&self, work: impl Hash, paths: &[Utf8PathBuf]) {
        self.put(Key::of((tool_key(), work)), &(paths, stamps(paths)));
    }

    /// Whether `work` was noted as done, and none of its files has changed since.
    pub fn is_done(&self, work: impl Hash) -> bool {
        let noted = self.get::<(Vec<Utf8PathBuf>, Key)>(Key::of((tool_key(), work)));
        noted.is_some_and(|(paths, then)| stamps(&paths) == then)
    }
}

fn stamps(paths: &[Utf8PathBuf]) -> Key {
    Key::of(paths.iter().map(|path| Stamp::of(path)).collect::<Vec<_>>())
}
