//! Finds the files that may declare kernels.

use std::sync::Arc;

use camino::Utf8Path;
use walkdir::WalkDir;

use super::{Reader, SourceFile};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::files::utf8;

pub(crate) fn kernel_files(folder: &Utf8Path, reader: &Reader) -> Result<Vec<Arc<SourceFile>>> {
    let mut files = zig_files(folder, reader)?;
    files.retain(|file| file.scan.mentions_kernels || file.scan.has_comptime_block);
    Ok(files)
}

pub(crate) fn zig_files(folder: &Utf8Path, reader: &Reader) -> Result<Vec<Arc<SourceFile>>> {
    if !folder.is_dir() {
        let help = "create it and put a .zig file in it, or set `kernels` under [package.metadata.zigkernel]";
        return Err(Diagnostic::error(format!("there is no kernels folder at {folder}"))
            .help(help)
            .into());
    }

    // What is hidden belongs to editors and to Zig's cache.
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let visible = walk.filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    });
    let files = Error::gather(visible.map(|entry| {
        match entry {
            Ok(entry)
                if entry.file_type().is_file()
                    && entry.path().extension().is_some_and(|e| e == "zig") =>
            {
                reader.read(&utf8(entry.into_path())?)
            }
            Ok(_) => Ok(None),
            // A link back to a folder above, a dangling link, or a file that has just gone.
            Err(error)
                if error
                    .io_error()
                    .is_none_or(|error| error.kind() == std::io::ErrorKind::NotFound) =>
            {
                Ok(None)
            }
            Err(error) => Err(Diagnostic::io("search", folder, error).into()),
        }
    }))?;
    Ok(files.into_iter().flatten().collect())
}
