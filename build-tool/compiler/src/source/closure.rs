//! A kernel file with everything that it reaches.

use std::collections::BTreeMap;
use std::sync::Arc;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::file::SourceFile;
use super::reader::Reader;
use super::scan::Export;
use crate::diagnostic::Result;
use crate::files::normalize;
use crate::reserved::{self, OPTIONS_MODULE};
use crate::settings::Settings;

pub struct Sources {
    pub main: Arc<SourceFile>,
    pub files: BTreeMap<Utf8PathBuf, Arc<SourceFile>>,
    /// The named modules that are imported.
    pub modules: BTreeMap<String, Utf8PathBuf>,
    pub uses_options: bool,
    /// The folder that no path leaves, even on its way.
    pub top: Utf8PathBuf,
}

impl Sources {
    /// Follows the imports and the embedded files whose paths are written out.
    pub fn gather(main: &Arc<SourceFile>, settings: &Settings, reader: &Reader) -> Result<Self> {
        let mut sources = Self {
            main: Arc::clone(main),
            files: BTreeMap::new(),
            modules: BTreeMap::new(),
            uses_options: false,
            top: folder_of(&main.path).to_owned(),
        };
        let mut pending = Vec::from_iter(sources.add(&main.path, reader)?);
        while let Some(file) = pending.pop() {
            for (reference, _) in &file.scan.references {
                let path = match settings.modules.get(reference) {
                    Some(root) => {
                        sources.modules.entry(reference.clone()).or_insert(root.clone()).clone()
                    }
                    None if reserved::MODULES.contains(&&**reference) => {
                        sources.uses_options |= reference == OPTIONS_MODULE;
                        continue;
                    }
                    None => sources.resolve(&file.path, reference),
                };
                pending.extend(sources.add(&path, reader)?);
            }
        }
        Ok(sources)
    }

    /// Whether `export` in `file` belongs to that file's own module, and not to the main file's.
    pub(crate) fn is_foreign(
        &self,
        file: &SourceFile,
        export: &Export,
        kernels: &Utf8Path,
    ) -> bool {
        // An export inside a function happens for whoever calls it.
        file.path != self.main.path
            && file.path.starts_with(kernels)
            && !file.scan.is_in_function(export.span().start)
    }

    /// Only the compiler can tell for sure.
    pub fn may_export_kernels(&self, kernels: &Utf8Path) -> bool {
        let exports = |file: &Arc<SourceFile>| {
            file.scan.exports.iter().any(|export| !self.is_foreign(file, export, kernels))
        };
        self.main.scan.mentions_kernels || self.files.values().any(exports)
    }

    /// Where `reference` leads from the file `from`.
    pub(crate) fn resolve(&mut self, from: &Utf8Path, reference: &str) -> Utf8PathBuf {
        let mut path = folder_of(from).to_owned();
        for component in Utf8Path::new(reference).components() {
            path = normalize(&path.join(component));
            if component == Utf8Component::ParentDir {
                self.raise_top(&path);
            }
        }
        path
    }

    /// Gives the file if it exists and is new here.
    pub(crate) fn add(
        &mut self,
        path: &Utf8Path,
        reader: &Reader,
    ) -> Result<Option<Arc<SourceFile>>> {
        let file = reader.read(path)?.filter(|_| !self.files.contains_key(path));
        if let Some(file) = &file {
            self.raise_top(folder_of(path));
            self.files.insert(path.to_owned(), Arc::clone(file));
        }
        Ok(file)
    }

    fn raise_top(&mut self, folder: &Utf8Path) {
        while !folder.starts_with(&self.top) && self.top.pop() {}
    }
}

fn folder_of(file: &Utf8Path) -> &Utf8Path {
    file.parent().unwrap_or(file)
}
