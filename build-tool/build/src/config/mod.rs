//! `[package.metadata.zigkernel]`

mod manifest;
pub(crate) mod native;
mod values;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
pub use values::{Float, Optimize, Target, parse_arch};
pub(crate) use values::{OptionValue, known_architectures};
use zigkernel_ptx::Arch;

use crate::diagnostic::{Diagnostic, Result};
use crate::files::variable;

pub(crate) const ARCH_VARIABLE: &str = "ZIGKERNEL_ARCH";

/// How a package's kernels are built.
#[derive(Clone, Debug)]
pub struct Config {
    /// The package's folder. Paths in the PTX and the bindings are relative to it.
    pub root: Utf8PathBuf,
    /// The package's name; empty for files that belong to none.
    pub(crate) name: String,
    /// The folder of kernel files.
    pub kernels: Utf8PathBuf,
    /// What the environment or the command line puts above everything in the manifest.
    pub forced: Overrides,
    package: Overrides,
    files: BTreeMap<Utf8PathBuf, Overrides>,
}

/// The settings that one source of them gives.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// `arch`
    pub arch: Option<Vec<Target>>,
    /// `optimize`
    pub optimize: Option<Optimize>,
    /// `float`
    pub float: Option<Float>,
    modules: BTreeMap<String, Utf8PathBuf>,
    options: BTreeMap<String, OptionValue>,
}

/// How one kernel file is built.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// Never empty.
    pub(crate) arch: Vec<Target>,
    pub(crate) optimize: Optimize,
    pub(crate) float: Float,
    pub(crate) modules: BTreeMap<String, Utf8PathBuf>,
    pub(crate) options: BTreeMap<String, OptionValue>,
}

impl Config {
    /// Reads the `Cargo.toml` at this absolute path.
    pub fn read(manifest: &Utf8Path) -> Result<Self> {
        let manifest = crate::files::normalize(manifest);
        let text = std::fs::read_to_string(&manifest)
            .map_err(|error| Diagnostic::io("read", &manifest, error))?;
        let root = manifest.parent().unwrap_or(&manifest);
        let mut config = Self { kernels: root.join("kernels"), ..Self::standalone(root)? };
        manifest::apply(&manifest, &text, &mut config)?;
        Ok(config)
    }

    /// The defaults, for files in `folder` that belong to no package.
    pub fn standalone(folder: &Utf8Path) -> Result<Self> {
        let arch = variable(ARCH_VARIABLE).map(|list| {
            list.split([',', ';']).map(parse_arch).collect::<std::result::Result<_, _>>().map_err(
                |mut error| {
                    error.message = format!("in {ARCH_VARIABLE}: {}", error.message);
                    error
                },
            )
        });
        Ok(Self {
            root: folder.to_owned(),
            name: String::new(),
            kernels: folder.to_owned(),
            forced: Overrides { arch: arch.transpose()?, ..Overrides::default() },
            package: Overrides::default(),
            files: BTreeMap::new(),
        })
    }

    pub(crate) fn settings(&self, file: &Utf8Path) -> Settings {
        let layers =
            || [&self.package].into_iter().chain(self.files.get(file)).chain([&self.forced]);
        let arch = layers().rev().find_map(|layer| layer.arch.clone());
        Settings {
            arch: arch.unwrap_or(vec![Target::Named(Arch::new(7, 5))]),
            optimize: layers().rev().find_map(|layer| layer.optimize).unwrap_or(Optimize::Fast),
            float: layers().rev().find_map(|layer| layer.float).unwrap_or(Float::Fused),
            modules: layers().flat_map(|layer| layer.modules.clone()).collect(),
            options: layers().flat_map(|layer| layer.options.clone()).collect(),
        }
    }
}
