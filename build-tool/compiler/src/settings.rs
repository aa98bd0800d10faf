//! How a kernel file is built.

use std::collections::BTreeMap;
use std::str::FromStr;

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel_ptx::Arch;

use crate::diagnostic::{Diagnostic, suggest};
use crate::folders::Folders;

/// All the settings except the architecture.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The folders that determine the paths in the PTX.
    pub folders: Folders,
    /// The folder of kernel files.
    pub kernels: Utf8PathBuf,
    pub optimize: Optimize,
    pub float: Float,
    /// The root file behind each name that can be imported.
    pub modules: BTreeMap<String, Utf8PathBuf>,
    pub options: BTreeMap<String, OptionValue>,
    /// The modules of the package's direct dependencies.
    pub offered: Vec<Offer>,
    /// The settings that resolve each library's own imports, by package name.
    pub libraries: BTreeMap<String, Settings>,
    /// Whether the file is the root of a module that the package offers. Compiling such a file
    /// gives its public types, and no kernels.
    pub is_offer: bool,
    /// For the tests that show what goes wrong without a pass.
    pub skipped_passes: Vec<String>,
    pub device_tests: Option<DeviceTests>,
}

/// A module that a package lets its dependents import.
#[derive(Clone, Debug)]
pub struct Offer {
    pub package: String,
    pub name: String,
    pub root: Utf8PathBuf,
}

/// Asks for the file's `test` blocks too, with a kernel that runs them.
#[derive(Clone, Debug, Default, Hash)]
pub struct DeviceTests {
    /// Select only the tests whose names contain this text.
    pub filter: Option<String>,
}

impl Settings {
    /// The settings of the package that contains `file`.
    pub(crate) fn of_file(&self, file: &Utf8Path) -> &Self {
        self.folders.library_of(file).and_then(|name| self.libraries.get(name)).unwrap_or(self)
    }

    pub(crate) fn skips(&self, pass: &str) -> bool {
        self.skipped_passes.iter().any(|skipped| skipped == pass)
    }
}

/// What the compiler optimises for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Optimize {
    /// Speed.
    Fast,
    /// Speed, with Zig's safety checks, which trap.
    Safe,
    /// Size.
    Small,
}

/// The rules of float arithmetic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    /// A multiply and an add may become one instruction, as with nvcc.
    Fused,
    /// Zig's strict rules: every operation rounds.
    Ieee,
    /// As nvcc's `--use_fast_math`.
    Fast,
    /// The same bits on every GPU, which the build proves.
    Deterministic,
}

/// A constant under `@import("build_options")`.
#[derive(Clone, Debug, PartialEq)]
pub enum OptionValue {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<OptionValue>),
}

impl Optimize {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fast => "fast",
            Self::Safe => "safe",
            Self::Small => "small",
        }
    }
}

impl Float {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fused => "fused",
            Self::Ieee => "ieee",
            Self::Fast => "fast",
            Self::Deterministic => "deterministic",
        }
    }
}

impl FromStr for Optimize {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        choose("optimize", text, &[Self::Fast, Self::Safe, Self::Small], Self::name)
    }
}

impl FromStr for Float {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        choose(
            "float",
            text,
            &[Self::Fused, Self::Ieee, Self::Fast, Self::Deterministic],
            Self::name,
        )
    }
}

fn choose<T: Copy>(
    key: &str,
    text: &str,
    choices: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, Diagnostic> {
    choices.iter().copied().find(|&choice| name(choice) == text).ok_or_else(|| {
        Diagnostic::error(format!("`{text}` is not a value of `{key}`"))
            .help(suggest(text, choices.iter().copied().map(name)))
    })
}

/// What the pinned Zig can target, from Maxwell on.
const ARCHITECTURES: &str = "sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 \
    sm_88 sm_89 sm_90 sm_90a sm_100 sm_100a sm_100f sm_103 sm_103a sm_103f sm_110 sm_110a sm_110f \
    sm_120 sm_120a sm_120f sm_121 sm_121a sm_121f";

pub fn known_architectures() -> impl Iterator<Item = Arch> {
    ARCHITECTURES.split(' ').flat_map(str::parse)
}
