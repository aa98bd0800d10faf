//! Finds the files that may declare kernels.

use std::sync::Arc;

use camino::Utf8PathBuf;
use walkdir::{DirEntry, WalkDir};

use zigkernel_compiler::diagnostic::{Diagnostic, Error, Result};
use zigkernel_compiler::files::utf8;
use zigkernel_compiler::source::{Reader, SourceFile, Sources};

use crate::config::Config;

/// Whether a Zig file imports a name that only a dependency could offer. Asking Cargo for the
/// dependencies is slow.
pub fn may_need_libraries(config: &Config) -> bool {
    let reader = Reader::default();
    let mut paths =
        zig_paths(config).unwrap_or_default().into_iter().chain(config.offers.values().cloned());
    paths.any(|path| {
        let Ok(Some(file)) = reader.read(&path) else { return false };
        Sources::gather(&file, &config.settings(&path), &reader)
            .is_ok_and(|sources| sources.lacks_module)
    })
}

pub(crate) fn kernel_files(config: &Config, reader: &Reader) -> Result<Vec<Arc<SourceFile>>> {
    let mut files = zig_files(config, reader)?;
    files.retain(|file| file.scan.mentions_kernels || file.scan.has_comptime_block);
    Ok(files)
}

pub(crate) fn zig_files(config: &Config, reader: &Reader) -> Result<Vec<Arc<SourceFile>>> {
    let files = Error::gather(zig_paths(config)?.iter().map(|path| reader.read(path)))?;
    Ok(files.into_iter().flatten().collect())
}

pub(crate) fn zig_paths(config: &Config) -> Result<Vec<Utf8PathBuf>> {
    let folder = &config.kernels;
    let Some(real) = folder.canonicalize().ok().filter(|real| real.is_dir()) else {
        if !config.offers.is_empty() {
            return Ok(Vec::new());
        }
        let help = "create it and put a .zig file in it, or set `kernels` under [package.metadata.zigkernel]";
        return Err(Diagnostic::error(format!("there is no kernels folder at {folder}"))
            .help(help)
            .into());
    };
    let leads_up = |entry: &DirEntry| {
        entry.path_is_symlink() && entry.path().canonicalize().is_ok_and(|to| real.starts_with(to))
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let wanted =
        walk.filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry) && !leads_up(entry));
    let paths = Error::gather(wanted.map(|entry| match entry {
        Ok(entry) => zig_path(entry),
        // A symlink loop, a dangling symlink, or a file that was just deleted.
        Err(error)
            if error.loop_ancestor().is_some()
                || error.path().is_some_and(|path| !path.exists()) =>
        {
            Ok(None)
        }
        Err(error) => Err(Diagnostic::io("search", folder, error).into()),
    }))?;
    Ok(paths.into_iter().flatten().collect())
}

/// Whether the entry was left by an editor or by Zig's own builds.
fn is_ignored(entry: &DirEntry) -> bool {
    matches!(entry.file_name().as_encoded_bytes(), [b'.', ..] | b"zig-cache" | b"zig-out")
}

fn zig_path(entry: DirEntry) -> Result<Option<Utf8PathBuf>> {
    let extension = entry.path().extension().unwrap_or_default();
    if !entry.file_type().is_file() || !extension.eq_ignore_ascii_case("zig") {
        return Ok(None);
    }
    let path = utf8(entry.into_path())?;
    if path.extension() != Some("zig") {
        let error = Diagnostic::error(format!(
            "{path} has capitals in its extension, so Zig cannot import it"
        ));
        return Err(error.help("rename it to end in `.zig`").into());
    }
    Ok(Some(path))
}
