//! Makes Cargo rerun a build script when sources changed but their times did not.
//!
//! Cargo goes by modification times, so it misses a file that was swapped for an older one, as by
//! `mv util.zig.bak util.zig`. Each package therefore has a trigger: a file in the cache that holds
//! a hash of its sources, and that its build script asks Cargo to watch. Any build that computes a
//! different hash rewrites the trigger.

use std::fs::{self, File};
use std::time::SystemTime;

use camino::{Utf8Path, Utf8PathBuf};

use super::folder::Cache;
use super::listing::children;
use super::tool::tool_key;
use zigkernel_compiler::Key;
use zigkernel_compiler::files::write_atomically;
use zigkernel_compiler::source::Input;

impl Cache {
    /// Updates a package's trigger, dated `time`, and returns its path if it is writable.
    pub fn update_trigger(
        &self,
        package: &Utf8Path,
        inputs: &[Input],
        time: SystemTime,
    ) -> Option<Utf8PathBuf> {
        let path = self.triggers().join(Key::of((tool_key(), package)).to_string());
        let text = format!("{}\n{package}", Key::of(inputs));
        if fs::read_to_string(&path).is_ok_and(|old| old == text) {
            return Some(path);
        }
        write_atomically(&path, text.as_bytes()).ok()?;
        File::options().append(true).open(&path).and_then(|file| file.set_modified(time)).ok()?;
        Some(path)
    }

    /// Drops the triggers of packages that are gone.
    pub(super) fn trim_triggers(&self) {
        for path in children(&self.triggers()) {
            let text = fs::read_to_string(&path).unwrap_or_default();
            if text.split_once('\n').is_some_and(|(_, package)| !Utf8Path::new(package).exists()) {
                _ = fs::remove_file(path);
            }
        }
    }

    fn triggers(&self) -> Utf8PathBuf {
        self.root().join("triggers")
    }
}
