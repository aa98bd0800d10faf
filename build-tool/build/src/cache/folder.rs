//! Where the cache is, and what is stored in it.

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
use etcetera::BaseStrategy;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use zigkernel_compiler::Key;
use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::files::{utf8, variable, write_atomically, write_if_changed};

use super::listing::mark_used;

const VARIABLE: &str = "ZIGKERNEL_CACHE";

/// A cache folder.
#[derive(Clone, Debug)]
pub struct Cache {
    root: Utf8PathBuf,
    tools: Utf8PathBuf,
}

impl Cache {
    /// The cache folder that `ZIGKERNEL_CACHE` names, or else `zigkernel` in the user's cache
    /// folder.
    pub fn of_user() -> Result<Self> {
        let help = format!("set {VARIABLE} to the absolute path of a writable folder");
        let root = match variable(VARIABLE) {
            Some(root) => Utf8PathBuf::from(root),
            None => {
                let folders = etcetera::choose_base_strategy();
                let folders = folders
                    .map_err(|_| Diagnostic::error("this user has no home folder").help(&help))?;
                utf8(folders.cache_dir())?.join("zigkernel")
            }
        };
        // Build scripts run in their package's folder, so a relative cache would end up among the
        // sources.
        if root.is_relative() {
            return Err(Diagnostic::error(format!("the cache folder `{root}` is a relative path"))
                .help(help)
                .into());
        }
        Self::at(&root).map_err(|mut error| {
            error.0 = error.0.into_iter().map(|diagnostic| diagnostic.help(&help)).collect();
            error
        })
    }

    /// The user's cache, or else a cache in `fallback`, the only place where a sandboxed build can
    /// write. Tools installed in the user's cache are still found.
    pub(crate) fn of_user_or(fallback: &Utf8Path) -> Result<Self> {
        match Self::of_user() {
            user if variable(VARIABLE).is_some() => user,
            Ok(user) if user.scratch().is_ok() => Ok(user),
            Ok(user) if user.tools.is_dir() => {
                Ok(Self { tools: user.tools, ..Self::at(fallback)? })
            }
            _ => Self::at(fallback),
        }
    }

    fn at(root: &Utf8Path) -> Result<Self> {
        // Zig reports paths with symlinks resolved, and we must recognise ours among them.
        let real = fs::create_dir_all(root).and_then(|()| root.canonicalize_utf8());
        let root = real.map_err(|error| Diagnostic::io("create the cache in", root, error))?;
        Ok(Self { tools: root.join("tools"), root })
    }

    /// The folder.
    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub(crate) fn tools(&self) -> Utf8PathBuf {
        self.tools.clone()
    }

    /// Zig's flags for its caches. The global cache keeps the parsed standard library. The local
    /// cache is in the scratch folder and so starts empty, because Zig writes no bitcode on a cache
    /// hit.
    pub fn zig_flags(&self) -> [String; 4] {
        ["--cache-dir", "zig-cache", "--global-cache-dir", self.of_zig().as_str()].map(String::from)
    }

    /// Zig's global cache.
    pub(crate) fn of_zig(&self) -> Utf8PathBuf {
        self.root.join("zig")
    }

    pub(super) fn entries(&self) -> Utf8PathBuf {
        self.root.join("entries")
    }

    pub(super) fn scratch_root(&self) -> Utf8PathBuf {
        self.root.join("scratch")
    }

    /// A new temporary folder. It is deleted when the guard is dropped or, if the build is killed,
    /// by a later `trim`.
    pub(crate) fn scratch(&self) -> Result<(TempDir, Utf8PathBuf)> {
        let root = self.scratch_root();
        let folder = fs::create_dir_all(&root).and_then(|()| TempDir::with_prefix_in("", &root));
        let folder = folder.map_err(|error| {
            Diagnostic::io("write in", &root, error)
                .help(format!("set {VARIABLE} to a writable folder"))
        })?;
        let path = utf8(folder.path().to_owned())?;
        Ok((folder, path))
    }

    pub(super) fn modules(&self) -> Utf8PathBuf {
        self.root.join("modules")
    }

    /// Writes or repairs Zig files that zigkernel ships, and returns their folder.
    pub(crate) fn zig_module(&self, files: &[(&str, &str)]) -> Result<Utf8PathBuf> {
        let folder = self.modules().join(Key::of(files).to_string());
        for (name, text) in files {
            write_if_changed(&folder.join(name), text.as_bytes())?;
        }
        mark_used(&folder);
        Ok(folder)
    }

    /// The root file of the device library.
    pub(crate) fn device_library(&self) -> Result<Utf8PathBuf> {
        Ok(self.zig_module(zigkernel_device::FILES)?.join(zigkernel_device::ROOT))
    }

    /// The value stored under `key`, unless it is missing or damaged.
    pub(crate) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let path = self.entries().join(key.to_string());
        let text = fs::read_to_string(&path).ok()?;
        let (checksum, json) = text.split_once('\n')?;
        if checksum != Key::of((key, json)).to_string() {
            return None;
        }
        mark_used(&path);
        serde_json::from_str(json).ok()
    }

    /// A cache that cannot be written only makes builds slower, so failure is not an error.
    pub(crate) fn put<T: Serialize>(&self, key: Key, value: &T) {
        if let Ok(json) = serde_json::to_string(value) {
            let text = format!("{}\n{json}", Key::of((key, &json)));
            _ = write_atomically(&self.entries().join(key.to_string()), text.as_bytes());
        }
    }
}
