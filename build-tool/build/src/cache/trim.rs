//! Keeps the cache's size bounded.

use std::fs;
use std::time::Duration;

use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::files::variable;

use super::folder::Cache;
use super::listing::{HOUR, age, children};

const LIMIT_VARIABLE: &str = "ZIGKERNEL_CACHE_MB";
const DEFAULT_LIMIT_MB: u64 = 256;

const MONTH: Duration = HOUR.saturating_mul(24 * 30);

impl Cache {
    /// The most that the entries may take, in bytes.
    pub fn limit() -> Result<u64> {
        let Some(text) = variable(LIMIT_VARIABLE) else { return Ok(DEFAULT_LIMIT_MB << 20) };
        let megabytes =
            text.parse::<f64>().ok().filter(|megabytes| *megabytes >= 0.0).ok_or_else(|| {
                Diagnostic::error(format!("{LIMIT_VARIABLE} is `{text}`"))
                    .help("set it to a number of megabytes")
            })?;
        Ok((megabytes * f64::from(1 << 20)) as u64)
    }

    /// What the entries take now, in bytes.
    pub fn size(&self) -> u64 {
        children(&self.entries())
            .filter_map(|entry| entry.metadata().ok())
            .map(|metadata| metadata.len())
            .sum()
    }

    /// Deletes the least recently used entries, and anything left by killed builds.
    pub(crate) fn trim(&self, limit: u64) {
        let entries = children(&self.entries()).filter_map(|path| {
            let metadata = path.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort();
        let mut size = 0;
        for (_, len, path) in entries.iter().rev() {
            size += len;
            if size > limit {
                _ = fs::remove_file(path);
            }
        }

        for (parent, limit) in [(self.scratch_root(), HOUR), (self.modules(), MONTH)] {
            let stale =
                children(&parent).filter(|folder| age(folder).is_some_and(|age| age > limit));
            stale.for_each(|folder| _ = fs::remove_dir_all(folder));
        }
        self.trim_triggers();
    }
}
