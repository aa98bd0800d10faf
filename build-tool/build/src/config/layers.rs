//! The settings of a package, of its single files and of the command line, each above the one before.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel_compiler::diagnostic::Result;
use zigkernel_compiler::files::variable;
use zigkernel_compiler::settings::{DeviceTests, Float, Optimize, OptionValue, Settings};
use zigkernel_ptx::Arch;

use super::target::{Target, parse_arch_list};

pub(crate) const ARCH_VARIABLE: &str = "ZIGKERNEL_ARCH";

/// How a package's kernels are built.
#[derive(Clone, Debug)]
pub struct Config {
    /// The package's folder. Paths in the PTX and the bindings are relative to it.
    pub root: Utf8PathBuf,
    /// The package's name; empty for files that belong to none.
    pub(crate) name: String,
    /// Whether it is a crate that `cargo package` made, and so no one's to edit.
    pub(crate) is_published: bool,
    /// The folder of kernel files.
    pub kernels: Utf8PathBuf,
    /// What the environment or the command line puts above everything in the manifest.
    pub forced: Overrides,
    pub(super) package: Overrides,
    pub(super) files: BTreeMap<Utf8PathBuf, Overrides>,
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
    /// No manifest can set this. It is for the tests that show what goes wrong without a pass.
    pub skipped_passes: Vec<String>,
    /// Nor this, which is for `test --device`.
    pub device_tests: Option<DeviceTests>,
    pub(super) modules: BTreeMap<String, Utf8PathBuf>,
    pub(super) options: BTreeMap<String, OptionValue>,
}

impl Config {
    /// The defaults, for files in `folder` that belong to no package.
    pub fn standalone(folder: &Utf8Path) -> Result<Self> {
        let arch = variable(ARCH_VARIABLE).map(|list| {
            parse_arch_list(&list).map_err(|mut error| {
                error.message = format!("in {ARCH_VARIABLE}: {}", error.message);
                error
            })
        });
        Ok(Self {
            root: folder.to_owned(),
            name: String::new(),
            is_published: false,
            kernels: folder.to_owned(),
            forced: Overrides { arch: arch.transpose()?, ..Overrides::default() },
            package: Overrides::default(),
            files: BTreeMap::new(),
        })
    }

    /// Without what this machine's environment forces, as it is for the package's users.
    pub fn as_declared(&self) -> Self {
        Self { forced: Overrides::default(), ..self.clone() }
    }

    /// The entries of `arch` for a file. There is at least one.
    pub(crate) fn targets(&self, file: &Utf8Path) -> Vec<Target> {
        let named = self.layers(file).rev().find_map(|layer| layer.arch.clone());
        named.unwrap_or(vec![Target::Named(Arch::new(7, 5))])
    }

    pub(crate) fn settings(&self, file: &Utf8Path) -> Settings {
        let layers = || self.layers(file);
        Settings {
            root: self.root.clone(),
            kernels: self.kernels.clone(),
            optimize: layers().rev().find_map(|layer| layer.optimize).unwrap_or(Optimize::Fast),
            float: layers().rev().find_map(|layer| layer.float).unwrap_or(Float::Fused),
            modules: layers().flat_map(|layer| layer.modules.clone()).collect(),
            options: layers().flat_map(|layer| layer.options.clone()).collect(),
            skipped_passes: self.forced.skipped_passes.clone(),
            device_tests: self.forced.device_tests.clone(),
        }
    }

    fn layers(&self, file: &Utf8Path) -> impl DoubleEndedIterator<Item = &Overrides> + use<'_> {
        [&self.package].into_iter().chain(self.files.get(file)).chain([&self.forced])
    }
}
