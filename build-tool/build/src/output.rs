//! The files that `include_kernels!` brings into a program.

use std::collections::BTreeMap;
use std::fs;

use camino::Utf8Path;
use zigkernel_ptx::Arch;

use crate::agreement::shared_types;
use crate::bindings;
use crate::config::Config;
use crate::libraries::{Borrowed, CATALOG, Catalog, Catalogs, catalog};
use crate::module::{CUBIN_SUFFIX, Code, ID_SUFFIX, KernelModule};
use zigkernel_compiler::diagnostic::{Diagnostic, Result};
use zigkernel_compiler::files::write_if_changed;

/// The main file of the bindings. It includes the other files from its own folder.
pub(crate) const BINDINGS: &str = "kernels.rs";

/// Each file's bytes, by its name. All but the cubins are text.
pub(crate) struct Output(pub(crate) BTreeMap<String, Vec<u8>>);

impl Output {
    pub(crate) fn of(
        modules: &[KernelModule],
        config: &Config,
        catalogs: &Catalogs,
    ) -> Result<(Self, Borrowed)> {
        let types = shared_types(modules)?;
        let borrowed = Borrowed::of(modules, &types, config, catalogs)?;
        let mut files =
            BTreeMap::from([(BINDINGS.to_owned(), bindings::generate_with(modules, &borrowed)?)]);
        if !config.offers.is_empty() {
            let catalog =
                catalog(&types, modules.iter().flat_map(|module| &module.interface.constants));
            files.insert(
                CATALOG.to_owned(),
                serde_json::to_string_pretty(&catalog).map_err(Diagnostic::bug)? + "\n",
            );
        }
        for module in modules.iter().filter(|module| module.kernel_count() > 0) {
            files.insert(module.id_file(), module.id());
            files.extend(
                module.images.iter().map(|image| (module.image_file(image), image.ptx.clone())),
            );
        }
        let texts = files.into_iter().map(|(name, text)| (name, text.into_bytes()));
        let cubins = modules.iter().flat_map(|module| {
            module.cubins.iter().map(|cubin| (module.cubin_file(cubin), cubin.bytes.clone()))
        });
        Ok((Self(texts.chain(cubins).collect()), borrowed))
    }

    /// Empty unless the package offers modules.
    pub(crate) fn catalog(&self) -> Catalog {
        self.0.get(CATALOG).and_then(|json| serde_json::from_slice(json).ok()).unwrap_or_default()
    }

    pub(crate) fn has_cubins(&self) -> bool {
        self.0.keys().any(|name| name.ends_with(CUBIN_SUFFIX))
    }

    /// A stored file, without the line ends that git or a commit hook has added to its text.
    pub(crate) fn normalize_line_ends(name: &str, bytes: Vec<u8>) -> Vec<u8> {
        match str::from_utf8(&bytes) {
            Ok(text) if name.ends_with(ID_SUFFIX) => text.trim_end().into(),
            Ok(text) if !name.ends_with(CUBIN_SUFFIX) => text.replace("\r\n", "\n").into(),
            _ => bytes,
        }
    }

    /// Recovers each kernel file's code from the file names that `KernelModule` gave its parts.
    pub(crate) fn code(&self, package: &str) -> Vec<Code> {
        let mut images: BTreeMap<&str, BTreeMap<Arch, String>> = BTreeMap::new();
        for (name, ptx) in &self.0 {
            if let Some((module, arch)) =
                name.strip_suffix(".ptx").and_then(|stem| stem.rsplit_once('.'))
                && let Ok(arch) = arch.parse()
            {
                images
                    .entry(module)
                    .or_default()
                    .insert(arch, String::from_utf8_lossy(ptx).into_owned());
            }
        }
        let code = |(module, images): (&str, BTreeMap<Arch, String>)| {
            let id =
                String::from_utf8_lossy(self.0.get(&format!("{module}{ID_SUFFIX}"))?).into_owned();
            Some(Code { id, package: package.to_owned(), images: images.into_values().collect() })
        };
        images.into_iter().filter_map(code).collect()
    }

    /// Writes the files, and deletes everything else in `folder`.
    pub(crate) fn write(&self, folder: &Utf8Path) -> Result<()> {
        for entry in folder.read_dir_utf8().into_iter().flatten().flatten() {
            if !self.0.contains_key(entry.file_name()) {
                _ = fs::remove_file(entry.path());
            }
        }
        self.0.iter().try_for_each(|(name, bytes)| write_if_changed(&folder.join(name), bytes))
    }
}
