//! Gives the compiler a session's tools and its cache.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;
use walkdir::WalkDir;
use zigkernel_compiler::diagnostic::Result;
use zigkernel_compiler::process::Run;
use zigkernel_compiler::{Environment, Key};

use super::{small_std, std_for_tests};
use crate::cache::tool_key;
use crate::session::Session;

impl Environment for Session<'_> {
    fn zig_command(&self) -> Result<Command> {
        Ok(Command::new(&self.zig()?.path))
    }

    fn zig_cache_flags(&self) -> [String; 4] {
        self.cache.zig_flags()
    }

    fn drop_zig_cache(&self) -> Utf8PathBuf {
        let folder = self.cache.of_zig();
        // Other builds may be using the folders, so delete only files, which Zig recreates.
        for entry in WalkDir::new(&folder).into_iter().flatten() {
            _ = std::fs::remove_file(entry.path());
        }
        folder
    }

    fn std_for_tests(&self) -> Result<Utf8PathBuf> {
        self.std_for_tests.get_or_init(|| std_for_tests::prepare(self)).clone()
    }

    fn small_std(&self) -> Option<&Utf8Path> {
        self.small_std_folder.get_or_init(|| small_std::prepare(self)).as_deref()
    }

    fn device_library(&self) -> Result<Utf8PathBuf> {
        self.cache.device_library()
    }

    fn scratch(&self) -> Result<(TempDir, Utf8PathBuf)> {
        self.cache.scratch()
    }

    fn start(&self, command: Command) -> Result<Run<'_>> {
        Session::start(self, command)
    }

    fn cached(&self, key: Key, make: &dyn Fn() -> Result<String>) -> Result<String> {
        let key = Key::of((tool_key(), &self.zig()?.version, key));
        match self.cache.get(key) {
            Some(text) => Ok(text),
            None => make().inspect(|text| self.cache.put(key, text)),
        }
    }
}
