//! What a folder of the cache holds, and when each thing was last used.

use std::fs::File;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

/// The resolution of an entry's last-use time, and the age at which a scratch folder counts as
/// abandoned.
pub(super) const HOUR: Duration = Duration::from_secs(3600);

pub(super) fn mark_used(entry: &Utf8Path) {
    if age(entry).is_some_and(|age| age > HOUR) {
        _ = File::open(entry).and_then(|file| file.set_modified(SystemTime::now()));
    }
}

pub(super) fn children(folder: &Utf8Path) -> impl Iterator<Item = Utf8PathBuf> + use<> {
    folder.read_dir_utf8().into_iter().flatten().flatten().map(camino::Utf8DirEntry::into_path)
}

pub(super) fn age(path: &Utf8Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}
