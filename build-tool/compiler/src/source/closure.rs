//! A kernel file with everything that it reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::file::SourceFile;
use super::imports::Import;
use super::reader::Reader;
use super::scan::Export;
use crate::diagnostic::Result;
use crate::files::normalize;
use crate::folders::Folders;
use crate::settings::{OptionValue, Settings};

/// An import, in a file of one package, of another package's module.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LibraryImport {
    pub library: String,
    /// `None` for the package that is being built.
    pub importer: Option<String>,
}

pub struct Sources {
    pub main: Arc<SourceFile>,
    pub files: BTreeMap<Utf8PathBuf, Arc<SourceFile>>,
    /// The named modules that are imported.
    pub modules: BTreeMap<String, Utf8PathBuf>,
    /// The `build_options` that are imported, by the name of their module.
    pub options: BTreeMap<String, BTreeMap<String, OptionValue>>,
    pub library_imports: BTreeSet<LibraryImport>,
    /// Whether an import has a name that is neither a file's nor a module's.
    pub lacks_module: bool,
    /// The folder that contains every path, including its intermediate steps.
    pub top: Utf8PathBuf,
    /// The files whose kernels belong to the main file's module.
    exporters: BTreeSet<Utf8PathBuf>,
    folders: Folders,
}

impl Sources {
    /// Follows the imports and the embedded files whose paths are written out.
    pub fn gather(main: &Arc<SourceFile>, settings: &Settings, reader: &Reader) -> Result<Self> {
        let mut sources = Self {
            main: Arc::clone(main),
            files: BTreeMap::new(),
            modules: BTreeMap::new(),
            options: BTreeMap::new(),
            library_imports: BTreeSet::new(),
            lacks_module: false,
            top: folder_of(&main.path).to_owned(),
            exporters: BTreeSet::new(),
            folders: settings.folders.clone(),
        };
        // Each file, with whether it was reached only through paths and through modules whose
        // kernels were requested.
        let mut pending = vec![(main.path.clone(), !settings.is_offer)];
        while let Some((path, is_asked)) = pending.pop() {
            let is_new_exporter = is_asked && sources.exporters.insert(path.clone());
            let is_new = sources.add(&path, reader)?;
            let Some(file) =
                sources.files.get(&path).filter(|_| is_new || is_new_exporter).cloned()
            else {
                continue;
            };
            for (reference, span) in &file.scan.references {
                match Import::of(&path, reference, settings)
                    .map_err(|error| error.at(file.location(span.clone())))?
                {
                    Import::Module { name, root } => {
                        sources.modules.insert(name, root.clone());
                        let [library, importer] = [&root, &path]
                            .map(|path| settings.folders.library_of(path).map(String::from));
                        sources
                            .library_imports
                            .extend(library.map(|library| LibraryImport { library, importer }));
                        pending.push((
                            root,
                            is_asked && file.scan.discarded_imports.contains(reference),
                        ));
                    }
                    Import::Options { name } => {
                        _ = sources.options.insert(name, settings.of_file(&path).options.clone())
                    }
                    Import::BuiltIn => {}
                    Import::Other => {
                        let target = sources.resolve(&path, reference);
                        sources.lacks_module |= !reference.contains('.') && !target.is_file();
                        pending.push((target, is_asked));
                    }
                }
            }
        }
        // Each file of the kernels folder has a module of its own.
        sources.exporters.retain(|path| *path == main.path || !path.starts_with(&settings.kernels));
        Ok(sources)
    }

    /// Whether `export` in `file` is left out of the main file's module.
    pub(crate) fn is_foreign(&self, file: &SourceFile, export: &Export) -> bool {
        // An export inside a function belongs to the function's caller.
        if file.scan.is_in_function(export.span().start) {
            return false;
        }
        !self.exporters.contains(&file.path)
    }

    /// Only the compiler can tell for sure.
    pub fn may_export_kernels(&self) -> bool {
        let exports = |file: &Arc<SourceFile>| {
            file.scan.exports.iter().any(|export| !self.is_foreign(file, export))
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

    /// Returns whether the file exists and is new here.
    pub(crate) fn add(&mut self, path: &Utf8Path, reader: &Reader) -> Result<bool> {
        let Some(file) = reader.read(path)? else { return Ok(false) };
        self.raise_top(folder_of(path));
        Ok(self.files.insert(path.to_owned(), file).is_none())
    }

    fn raise_top(&mut self, folder: &Utf8Path) {
        let folder = self.folders.placed(folder);
        while !folder.starts_with(&self.top) && self.top.pop() {}
    }
}

fn folder_of(file: &Utf8Path) -> &Utf8Path {
    file.parent().unwrap_or(file)
}
