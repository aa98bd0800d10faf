//! The files that `include_kernels!` brings into a program.

use std::collections::BTreeMap;
use std::fs;

use camino::Utf8Path;
use zigkernel_ptx::Arch;

use crate::bindings;
use crate::module::{Code, ID_SUFFIX, KernelModule};
use zigkernel_compiler::diagnostic::Result;
use zigkernel_compiler::files::write_if_changed;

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

    /// The text of a stored file, without the line ends that git or a commit hook has added.
    pub(crate) fn untidied(name: &str, text: &str) -> String {
        if name.ends_with(ID_SUFFIX) {
            text.trim_end().to_owned()
        } else {
            text.replace("\r\n", "\n")
        }
    }

    /// Finds each kernel file again, by the names that `KernelModule` gives its parts.
    pub(crate) fn code(&self, package: &str) -> Vec<Code> {
        let mut images: BTreeMap<&str, BTreeMap<Arch, String>> = BTreeMap::new();
        for (name, ptx) in &self.0 {
            if let Some((module, arch)) =
                name.strip_suffix(".ptx").and_then(|stem| stem.rsplit_once('.'))
                && let Ok(arch) = arch.parse()
            {
                images.entry(module).or_default().insert(arch, ptx.clone());
            }
        }
        let code = |(module, images): (&str, BTreeMap<Arch, String>)| {
            let id = self.0.get(&format!("{module}{ID_SUFFIX}"))?.clone();
            Some(Code { id, package: package.to_owned(), images: images.into_values().collect() })
        };
        images.into_iter().filter_map(code).collect()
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
