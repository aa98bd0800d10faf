//! Builds all the kernel files of a package, from the cache where it can.

pub(crate) mod cached;

use std::sync::Arc;

use camino::Utf8Path;
use zigkernel_compiler::diagnostic::{Diagnostic, Error, Result, Severity};
use zigkernel_compiler::settings::Settings;
use zigkernel_compiler::source::{Input, Reader, SourceFile, Sources};
use zigkernel_compiler::{Compiler, passes};

use crate::cache::Cache;
use crate::config::{Config, native};
use crate::discover::kernel_files;
use crate::module::KernelModule;
use crate::session::{Event, Session};
use crate::{agreement, jobs};

const HOW_TO_DECLARE: &str = "declare one as `export fn name(…) callconv(.kernel) void`";

/// The outcome of a build.
pub struct Built<T> {
    /// The build's output, or its errors.
    pub result: Result<T>,
    /// The warnings, even if the build failed.
    pub warnings: Vec<Diagnostic>,
    /// Every file that the build read or looked for, even if it failed.
    pub inputs: Vec<Input>,
}

impl<T> Built<T> {
    pub(crate) fn new(result: Result<T>, reader: &Reader) -> Self {
        Self { result, warnings: reader.warnings(), inputs: reader.inputs() }
    }
}

/// Builds every kernel file in the package's kernels folder.
pub fn build_package(session: &Session<'_>, config: &Config) -> Built<Vec<KernelModule>> {
    let reader = Reader::default();
    let mut built = Built::new(build_package_with(session, config, &reader), &reader);
    let folders = config.folders();
    built
        .warnings
        .extend(built.result.iter().flatten().flat_map(|module| module.warnings(&folders)));
    built.warnings.extend(built.result.iter().flat_map(|all| cubin_without_arch(config, all)));
    built
}

/// Warns if a cubin is built for the default architecture, since few GPUs could load it.
fn cubin_without_arch(config: &Config, modules: &[KernelModule]) -> Option<Diagnostic> {
    let mut paths = modules.iter().filter(|each| each.kernel_count() > 0).map(|each| &each.path);
    paths.any(|path| config.wants_cubin(path) && !config.names_arch(path)).then(|| {
        let message = "`cubin = true` without `arch` embeds machine code only for sm_75, so every newer GPU still compiles the PTX";
        Diagnostic::new(Severity::Warning, message).help(
            "in Cargo.toml, list an architecture for each generation of GPU, as in `arch = [\"sm_75\", \"sm_80\", \"sm_90\"]`",
        )
    })
}

pub(crate) fn build_package_with(
    session: &Session<'_>,
    config: &Config,
    reader: &Reader,
) -> Result<Vec<KernelModule>> {
    let mut modules = build_files(session, config, reader, &kernel_files(config, reader)?)?;
    if modules.is_empty() && config.offers.is_empty() {
        let error = Diagnostic::error(format!("no file in {} declares a kernel", config.kernels));
        return Err(error.help(HOW_TO_DECLARE).into());
    }
    agreement::check_names(&modules)?;
    for root in config.offers.values() {
        let settings = Settings { is_offer: true, ..config.settings(&config.root) };
        modules.extend(cached::build(
            session,
            config,
            &settings,
            reader,
            &read_zig(root, reader)?,
        )?);
    }
    agreement::shared_constants(&modules, &agreement::shared_types(&modules)?)?;
    Ok(modules)
}

/// Builds one file, given by an absolute path in the kernels folder.
pub fn build_file(session: &Session<'_>, config: &Config, path: &Utf8Path) -> Built<KernelModule> {
    let reader = Reader::default();
    let build = || {
        let module = build_files(session, config, &reader, &[read_zig(path, &reader)?])?.pop();
        module.ok_or_else(|| no_kernel(path))
    };
    let mut built = Built::new(build(), &reader);
    let folders = config.folders();
    built.warnings.extend(built.result.iter().flat_map(|module| module.warnings(&folders)));
    built
}

/// Compiles one file for its oldest architecture as far as `pass`, and returns the IR or the PTX at
/// that point.
pub fn text_after(
    session: &Session<'_>,
    config: &Config,
    path: &Utf8Path,
    pass: &str,
) -> Built<String> {
    let reader = &Reader::default();
    let build = || {
        passes::check_name(pass)?;
        let settings = &config.settings(path);
        let mut sources = Sources::gather(&read_zig(path, reader)?, settings, reader)?;
        let archs = native::resolve(&config.targets(path))?;
        let Some(&arch) = archs.first() else { return Err(no_kernel(path)) };
        let compiler = Compiler { environment: session, settings, reader };
        let text =
            compiler.text_after(&mut sources, arch, pass).map_err(|error| error.about(path))?;
        text.ok_or_else(|| no_kernel(path))
    };
    Built::new(build(), reader)
}

fn read_zig(path: &Utf8Path, reader: &Reader) -> Result<Arc<SourceFile>> {
    if path.extension() != Some("zig") {
        return Err(Diagnostic::error(format!("{path} is not a .zig file"))
            .help("its name must end in `.zig`, in lower case")
            .into());
    }
    Ok(reader.read(path)?.ok_or_else(|| Diagnostic::error(format!("there is no file {path}")))?)
}

fn no_kernel(path: &Utf8Path) -> Error {
    Diagnostic::error(format!("{path} declares no kernel")).help(HOW_TO_DECLARE).into()
}

/// Leaves out the files that turn out to have no kernels.
fn build_files(
    session: &Session<'_>,
    config: &Config,
    reader: &Reader,
    files: &[Arc<SourceFile>],
) -> Result<Vec<KernelModule>> {
    let limit = Cache::limit()?;
    if !files.is_empty() {
        session.zig()?;
    }
    session.tell(Event::Planned(files.len()));
    let results = jobs::map(session, files, |file| {
        let result = cached::build(session, config, &config.settings(&file.path), reader, file);
        session.tell(Event::Finished(&file.path));
        result
    });
    if results
        .iter()
        .any(|result| matches!(result, Err(_) | Ok(Some(KernelModule { was_compiled: true, .. }))))
    {
        session.cache.trim(limit);
    }
    Ok(Error::gather(results)?
        .into_iter()
        .flatten()
        .filter(|module| module.kernel_count() > 0)
        .collect())
}
