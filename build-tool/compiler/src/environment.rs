//! What the compiler needs from its caller.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use tempfile::TempDir;

use crate::diagnostic::Result;
use crate::key::Key;
use crate::process::Run;

/// The tools and the folders of a build.
pub trait Environment {
    /// A command for Zig, with no arguments yet.
    fn zig_command(&self) -> Result<Command>;

    /// Zig's flags for its own caches.
    fn zig_cache_flags(&self) -> [String; 4];

    /// Deletes Zig's own cache as far as it can, and returns its folder.
    fn drop_zig_cache(&self) -> Utf8PathBuf;

    /// A copy of Zig's standard library that can print without an operating system, as a folder for
    /// `--zig-lib-dir`.
    fn std_for_tests(&self) -> Result<Utf8PathBuf>;

    /// A part of Zig's standard library that is quicker to load, as a folder for `--zig-lib-dir`.
    fn small_std(&self) -> Option<&Utf8Path>;

    /// The root file of the device library.
    fn device_library(&self) -> Result<Utf8PathBuf>;

    /// A new folder, which is deleted with the guard.
    fn scratch(&self) -> Result<(TempDir, Utf8PathBuf)>;

    fn start(&self, command: Command) -> Result<Run<'_>>;

    /// The result of `make`, or its cached result from an earlier build with the same tools and the
    /// same `key`.
    fn cached(&self, key: Key, make: &dyn Fn() -> Result<String>) -> Result<String>;
}
