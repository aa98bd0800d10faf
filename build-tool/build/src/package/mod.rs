//! Builds all the kernel files of a package, from the cache where it can.

mod agreement;
mod cached;
mod module;

use std::sync::Arc;

pub(crate) use agreement::shared_types;
use camino::Utf8Path;
pub use module::KernelModule;

use crate::cache::Cache;
use crate::compile::Compiler;
use crate::config::{Config, native};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::jobs;
use crate::session::{Event, Session};
use crate::source::{Input, Reader, SourceFile, kernel_files};

const HOW_TO_DECLARE: &str = "declare one as `export fn name(…) callconv(.kernel) void`";

/// What came of a build.
pub struct Built<T> {
    /// What it made.
    pub result: Result<T>,
    /// What looks like a mistake, even if it failed.
    pub warnings: Vec<Diagnostic>,
    /// Every file that it read or looked for, even if it failed.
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
    Built::new(build_package_with(session, config, &reader), &reader)
}

pub(crate) fn build_package_with(
    session: &Session<'_>,
    config: &Config,
    reader: &Reader,
) -> Result<Vec<KernelModule>> {
    let modules = build_files(session, config, reader, &kernel_files(&config.kernels, reader)?)?;
    if modules.is_empty() {
        let error = Diagnostic::error(format!("no file in {} declares a kernel", config.kernels));
        return Err(error.help(HOW_TO_DECLARE).into());
    }
    agreement::check_names(&modules)?;
    shared_types(&modules).map(|_| modules)
}

/// Builds one file, given by an absolute path in the kernels folder.
pub fn build_file(session: &Session<'_>, config: &Config, path: &Utf8Path) -> Built<KernelModule> {
    let reader = Reader::default();
    let build = || {
        if path.extension() != Some("zig") {
            return Err(Diagnostic::error(format!("{path} is not a .zig file")).into());
        }
        let file = reader
            .read(path)?
            .ok_or_else(|| Diagnostic::error(format!("there is no file {path}")))?;
        let module = build_files(session, config, &reader, &[file])?.pop();
        Ok(module.ok_or_else(|| {
            Diagnostic::error(format!("{path} declares no kernel")).help(HOW_TO_DECLARE)
        })?)
    };
    Built::new(build(), &reader)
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
        let settings = &config.settings(&file.path);
        let result = native::resolve(&settings.arch).and_then(|archs| {
            cached::build(&Compiler { session, config, settings, archs: &archs, reader }, file)
        });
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
