//! The files that `include_kernels!` brings into a program.

use std::collections::BTreeMap;
use std::fs;

use camino::Utf8Path;

use crate::bindings;
use crate::diagnostic::Result;
use crate::files::write_if_changed;
use crate::package::KernelModule;

/// It includes the others, from its own folder.
pub(crate) const BINDINGS: &str = "kernels.rs";

/// Each file's text, by its name.
pub(crate) struct Output(pub(crate) BTreeMap<String, String>);

impl Output {
    pub(crate) fn of(modules: &[KernelModule]) -> Result<Self> {
        let mut files = BTreeMap::from([(BINDINGS.to_owned(), bindings::generate(modules)?)]);
        for module in modules {
            files.insert(module.id_file(), module.id());
            files.extend(
                module.images.iter().map(|image| (module.image_file(image), image.ptx.clone())),
            );
        }
        Ok(Self(files))
    }

    /// Leaves nothing else in `folder`.
    pub(crate) fn write(&self, folder: &Utf8Path) -> Result<()> {
        for entry in folder.read_dir_utf8().into_iter().flatten().flatten() {
            if !self.0.contains_key(entry.file_name()) {
                _ = fs::remove_file(entry.path());
            }
        }
        self.0
            .iter()
            .try_for_each(|(name, text)| write_if_changed(&folder.join(name), text.as_bytes()))
    }
}
