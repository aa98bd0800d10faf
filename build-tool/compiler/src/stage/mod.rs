//! A copy of the sources, under a root file of ours, for Zig to compile.
//!
//! Zig lets a file import only what is below the root file's folder, and takes the panic handler
//! from the root. The copy also carries the probe's calls, on the lines that were there.

mod options;
mod rewrite;

use std::fs;

use camino::{Utf8Path, Utf8PathBuf};
pub use options::options_module;
use options::zig_string;
pub use rewrite::Probes;
use rewrite::Rewrite;
pub(crate) use rewrite::note_of_constants;
use tempfile::TempDir;

use crate::diagnostic::{Diagnostic, Result};
use crate::environment::Environment;
use crate::files::{normalize, relative};
use crate::probe;
use crate::reserved::{PROBE_MODULE, ROOT_MODULE, ROOT_WAS_COMPILED};
use crate::settings::{Float, Settings};
use crate::source::{SourceFile, Sources};

/// Symbols are named after paths, so this also keeps them from starting with a digit.
const SOURCES: &str = "src";

pub(crate) const TEST_RUNNER: &str = "test_runner.zig";

pub struct Stage<'a> {
    pub folder: Utf8PathBuf,
    /// The name and the root file of each module, our root first.
    pub(crate) modules: Vec<(String, String)>,
    pub(crate) sources: &'a Sources,
    pub(crate) settings: &'a Settings,
    _guard: TempDir,
}

impl<'a> Stage<'a> {
    pub fn new(
        environment: &dyn Environment,
        settings: &'a Settings,
        sources: &'a Sources,
        probes: Probes,
    ) -> Result<Self> {
        let (_guard, folder) = environment.scratch()?;
        let library =
            (zigkernel_device::MODULE.to_owned(), environment.device_library()?.into_string());
        let mut stage = Self { folder, modules: Vec::new(), sources, settings, _guard };

        stage.add_module(ROOT_MODULE, stage.root_file(probes).as_bytes())?;
        if settings.device_tests.is_some() {
            stage.write(TEST_RUNNER, include_bytes!("test_runner.zig"))?;
            stage.write("test_heap.zig", include_bytes!("test_heap.zig"))?;
        }
        stage.add_module(PROBE_MODULE, probe::SOURCE.as_bytes())?;
        for (name, options) in &sources.options {
            stage.add_module(name, options_module(options).as_bytes())?;
        }
        stage.modules.push(library);
        for (name, root) in
            sources.modules.iter().filter(|_| matches!(probes, Probes::Without | Probes::ForHost))
        {
            stage.modules.push((name.clone(), stage.staged(root)));
        }

        for file in sources.files.values() {
            let edits = Rewrite { file, sources, settings, probes };
            let text = edits.text(stage.keeps_tests(file, probes));
            stage.write(&stage.staged(&file.path), &text)?;
        }
        Ok(stage)
    }

    /// The user's `@import("root")` leads to its `kernel_file`. `std` and the device library see the rest.
    fn root_file(&self, probes: Probes) -> String {
        let mut root = format!(
            "pub const kernel_file = @import({});\n\
             pub const panic = @import(\"zcuda_kernel\").panic;\n\
             pub const zigkernel_deterministic = {};\n\
             export const @\"{ROOT_WAS_COMPILED}\": u8 = 0;\n\
             comptime {{ _ = kernel_file; }}\n",
            zig_string(&self.staged(&self.sources.main.path)),
            self.settings.float == Float::Deterministic,
        );
        if self.sources.main.scan.says_std_options {
            root += "pub const std_options: @import(\"std\").Options = \
                if (@hasDecl(kernel_file, \"std_options\")) kernel_file.std_options else .{};\n";
        }
        let is_own_code = |path: &&Utf8PathBuf| {
            path.extension() == Some("zig") && self.settings.folders.library_of(path).is_none()
        };
        for path in self
            .sources
            .files
            .keys()
            .filter(is_own_code)
            .filter(|_| self.settings.is_offer && probes == Probes::With)
        {
            root += &format!("comptime {{ _ = @import({}); }}\n", zig_string(&self.staged(path)));
        }
        root
    }

    /// Each file in the kernels folder gets its own test run, and the tests of a named module are
    /// not run.
    fn keeps_tests(&self, file: &SourceFile, probes: Probes) -> bool {
        let is_test_run = probes == Probes::ForHost || self.settings.device_tests.is_some();
        let mut modules = self.sources.modules.values().filter_map(|root| root.parent());
        let is_of_another = file.path.starts_with(&self.settings.kernels)
            || self.settings.folders.library_of(&file.path).is_some()
            || probes == Probes::With && modules.any(|folder| file.path.starts_with(folder));
        !is_test_run || file.path == self.sources.main.path || !is_of_another
    }

    /// Zig's arguments for the modules, each with `flags`, which apply to the next module only.
    pub fn module_arguments(&self, flags: &[&str]) -> Vec<String> {
        let dependencies = self.modules.iter().flat_map(|(name, _)| ["--dep", name.as_str()]);
        let before: Vec<_> = flags.iter().copied().chain(dependencies).map(String::from).collect();
        let module = |(name, root): &(String, String)| {
            before.iter().cloned().chain([format!("-M{name}={root}")])
        };
        self.modules.iter().flat_map(module).collect()
    }

    fn add_module(&mut self, name: &str, source: &[u8]) -> Result<()> {
        let file = format!("{}.zig", name.replace('/', "."));
        self.write(&file, source)?;
        self.modules.push((name.to_owned(), file));
        Ok(())
    }

    fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::write(&path, contents));
        Ok(written.map_err(|error| Diagnostic::io("write", &path, error))?)
    }

    fn staged(&self, original: &Utf8Path) -> String {
        format!(
            "{SOURCES}/{}",
            relative(&self.settings.folders.placed(original), &self.sources.top)
        )
    }

    /// The absolute path of a file that Zig reported, or of the user's file that it stands for.
    pub(crate) fn original_path(&self, reported: &Utf8Path) -> Utf8PathBuf {
        let path = normalize(&self.folder.join(reported));
        path.strip_prefix(self.folder.join(SOURCES))
            .map_or(path.clone(), |copy| self.settings.folders.path_of(self.sources.top.join(copy)))
    }

    /// The user's original file, for the staged copy that Zig reported.
    pub(crate) fn original(&self, reported: &Utf8Path) -> Option<&'a SourceFile> {
        self.sources.files.get(&self.original_path(reported)).map(|file| &**file)
    }

    /// What Zig puts before the names of the types in a file of the root module.
    pub(crate) fn namespace(&self, file: &Utf8Path) -> String {
        self.staged(&file.with_extension("")).replace('/', ".")
    }

    /// `message` without the stage's folder, in paths and in the names of types.
    pub fn unstaged(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for folder in self.settings.folders.libraries.values() {
            message = message.replace(
                &format!("{}/", self.folder.join(self.staged(folder))),
                &format!("{folder}/"),
            );
        }
        message = message.replace(self.folder.join(SOURCES).as_str(), self.sources.top.as_str());
        for file in self.sources.files.keys() {
            message = message.replace(&format!("\n{}:", self.staged(file)), &format!("\n{file}:"));
            let namespace = self.namespace(file);
            for name in [format!("{namespace}."), format!("{namespace}'")] {
                message = message.replace(&name, &name[SOURCES.len() + 1..]);
            }
        }
        message
    }
}
