//! The layers of settings: the package's, each file's and the command line's. Each overrides the
//! one before.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel_compiler::Folders;
use zigkernel_compiler::diagnostic::Result;
use zigkernel_compiler::files::variable;
use zigkernel_compiler::settings::{DeviceTests, Float, Offer, Optimize, OptionValue, Settings};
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
    /// Whether `cargo package` made this crate, in which case its user cannot edit it.
    pub(crate) is_published: bool,
    /// The folder of kernel files.
    pub kernels: Utf8PathBuf,
    /// Settings from the environment or the command line, which override the whole manifest.
    pub forced: Overrides,
    /// The root file of each module that the package offers to its dependents.
    pub offers: BTreeMap<String, Utf8PathBuf>,
    /// The path from the crate root to the module that contains `include_kernels!`.
    pub(crate) rust_path: Vec<String>,
    /// The direct dependencies that offer modules. `read` leaves this empty.
    pub libraries: Vec<Library>,
    pub(super) package: Overrides,
    pub(super) files: BTreeMap<Utf8PathBuf, Overrides>,
}

/// A dependency that offers Zig modules.
#[derive(Clone, Debug)]
pub struct Library {
    /// What the dependent's Rust code calls it.
    pub crate_name: String,
    /// Its own settings, and its own libraries.
    pub config: Config,
}

/// The settings from one layer.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// `arch`
    pub arch: Option<Vec<Target>>,
    /// `optimize`
    pub optimize: Option<Optimize>,
    /// `float`
    pub float: Option<Float>,
    /// The passes to skip, for tests that show what goes wrong without a pass. No manifest can set
    /// this.
    pub skipped_passes: Vec<String>,
    /// Set by `test --device`. No manifest can set this.
    pub device_tests: Option<DeviceTests>,
    pub(super) cubin: Option<bool>,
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
            offers: BTreeMap::new(),
            rust_path: vec!["kernels".to_owned()],
            libraries: Vec::new(),
            package: Overrides::default(),
            files: BTreeMap::new(),
        })
    }

    /// The configuration without this machine's environment overrides, as the package's users get
    /// it.
    pub fn as_declared(&self) -> Self {
        Self { forced: Overrides::default(), ..self.clone() }
    }

    /// The entries of `arch` for a file. There is at least one.
    pub(crate) fn targets(&self, file: &Utf8Path) -> Vec<Target> {
        let named = self.layers(file).rev().find_map(|layer| layer.arch.clone());
        named.unwrap_or(vec![Target::Named(Arch::new(7, 5))])
    }

    /// Whether any layer sets `arch` for a file.
    pub(crate) fn names_arch(&self, file: &Utf8Path) -> bool {
        self.layers(file).any(|layer| layer.arch.is_some())
    }

    /// Whether a file's machine code is embedded beside its PTX.
    pub fn wants_cubin(&self, file: &Utf8Path) -> bool {
        self.layers(file).rev().find_map(|layer| layer.cubin).unwrap_or(false)
    }

    /// All direct and transitive libraries, by name.
    pub fn all_libraries(&self) -> BTreeMap<&str, &Self> {
        let mut all = BTreeMap::new();
        for Library { config, .. } in &self.libraries {
            all.insert(&*config.name, config);
            all.extend(config.all_libraries());
        }
        all
    }

    /// The folders of the package and of all its libraries.
    pub fn folders(&self) -> Folders {
        let libraries = self
            .all_libraries()
            .into_iter()
            .map(|(name, config)| (name.to_owned(), config.root.clone()));
        Folders { root: self.root.clone(), libraries: libraries.collect() }
    }

    pub(crate) fn settings(&self, file: &Utf8Path) -> Settings {
        let libraries = self
            .all_libraries()
            .into_iter()
            .map(|(name, config)| (name.to_owned(), config.own_settings(&config.root)));
        Settings { libraries: libraries.collect(), ..self.own_settings(file) }
    }

    fn own_settings(&self, file: &Utf8Path) -> Settings {
        let layers = || self.layers(file);
        let offered = self.libraries.iter().flat_map(|Library { config, .. }| {
            config.offers.iter().map(|(name, root)| Offer {
                package: config.name.clone(),
                name: name.clone(),
                root: root.clone(),
            })
        });
        Settings {
            folders: self.folders(),
            offered: offered.collect(),
            libraries: BTreeMap::new(),
            is_offer: false,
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
