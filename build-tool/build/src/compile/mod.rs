//! One kernel file, from source to PTX and interface.
//!
//! ```text
//! sources ─ stage ─ zig ─▶ IR ─┬─ read ──────────▶ Interface
//!                              └─ repair ─ LLVM ─▶ PTX ─ verify
//! ```

mod aborts;
mod acceptance;
mod blame;
mod capacity;
mod declarations;
mod determinism;
mod error_bundle;
mod library_errors;
mod llvm;
mod objection;
mod ptx_text;
mod routines;
pub(crate) mod small_std;
mod zig;

use blame::Blame;
use camino::Utf8PathBuf;
use llvm::Backend;
pub(crate) use ptx_text::source_of;
use serde::{Deserialize, Serialize};
use zig::Outcome;
use zigkernel_ptx::Arch;

use crate::config::{Config, Float, Settings};
use crate::diagnostic::{Diagnostic, Error, Result};
use crate::files::relative;
use crate::interface::{self, Interface};
use crate::repair::{UserFiles, repair, word_copies};
use crate::session::Session;
use crate::source::{Reader, Sources, unescape};
use crate::stage::{Probes, Stage};
use crate::{ir, limits, probe};

/// PTX for one architecture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// Such as `sm_80`.
    pub arch: String,
    /// The text.
    pub ptx: String,
}

pub(crate) struct Compiler<'a> {
    pub(crate) session: &'a Session<'a>,
    pub(crate) config: &'a Config,
    pub(crate) settings: &'a Settings,
    /// Sorted, and never empty.
    pub(crate) archs: &'a [Arch],
    pub(crate) reader: &'a Reader,
}

impl Compiler<'_> {
    /// Adds to `sources` the files whose paths only the compiler could work out. A file that turns
    /// out to have no kernels has no images.
    pub(crate) fn compile(&self, sources: &mut Sources) -> Result<(Interface, Vec<Image>)> {
        let (mut interfaces, mut images) = (Vec::new(), Vec::new());
        for &arch in self.archs {
            let (interface, ptx) = self.compile_for(sources, arch)?;
            images.extend(ptx.map(|ptx| Image { arch: arch.to_string(), ptx }));
            interfaces.push(interface);
        }
        if let Some(index) = interfaces.iter().position(|interface| *interface != interfaces[0]) {
            let (file, first, other) = (&sources.main.path, self.archs[0], self.archs[index]);
            let error = Diagnostic::error(format!(
                "{file} has other kernels or parameters for {other} than for {first}"
            ));
            return Err(error
                .help("one launcher serves every architecture, so let only the bodies differ")
                .into());
        }
        Ok((interfaces.swap_remove(0), images))
    }

    fn compile_for(
        &self,
        sources: &mut Sources,
        arch: Arch,
    ) -> Result<(Interface, Option<String>)> {
        let backend = Backend::start(self, arch, None)?;
        let mut probes = Probes::With;
        loop {
            let stage = self.stage(sources, probes)?;
            let errors = match zig::build_ir(self, &stage, arch)? {
                Outcome::Ir(ir) => return self.finish(&stage, &ir, backend),
                Outcome::Refused(errors) => errors,
                Outcome::Unreadable(_) if probes == Probes::With => {
                    probes = Probes::WithCopies;
                    continue;
                }
                Outcome::Unreadable(error) => return Err(error.into()),
            };
            drop(stage);
            if !self.add_embedded_files(sources, &errors)? {
                return Err(self.errors_without_probes(sources, arch, errors)?);
            }
        }
    }

    fn stage<'s>(&self, sources: &'s Sources, probes: Probes) -> Result<Stage<'s>> {
        Stage::new(&self.session.cache, self.config, self.settings, sources, probes)
    }

    fn finish(
        &self,
        stage: &Stage<'_>,
        ir: &str,
        backend: Backend<'_>,
    ) -> Result<(Interface, Option<String>)> {
        let mut module = ir::Module::parse(ir)?;
        let reports = probe::take_reports(&mut module)?;
        let kernels =
            reports.iter().filter(|report| matches!(report.item, probe::Item::Kernel { .. }));
        limits::check_kernel_count(&stage.sources.main.path, kernels.count())?;
        let interface = interface::read(&reports, &module, stage, self.config)?;
        if interface.kernels.is_empty() {
            return Ok((interface, None));
        }

        let user_files = module.metadata.of_kind("DIFile").into_iter().filter_map(|file| {
            let original = stage.original(&module.metadata.path(file)?)?;
            Some((file, relative(&original.path, &self.config.root)))
        });
        let user_files = UserFiles(user_files.collect());
        declarations::check(Blame { module: &module, stage })?;
        let is_deterministic = self.settings.float == Float::Deterministic;
        if is_deterministic {
            determinism::check_atomics(Blame { module: &module, stage })?;
        }
        repair(&mut module, &interface, self.settings.float, &user_files, |symbols| {
            routines::definitions(self, symbols)
        })?;

        let mut ptx = self.emit(stage, &module, ir, backend)?;
        if is_deterministic {
            ptx = determinism::conform(&ptx);
            determinism::prove(&ptx, &self.config.root)?;
        }
        for report in reports.iter().filter(|report| report.symbol != report.defined_as) {
            ptx = ptx_text::with_alias(&ptx, &report.defined_as, &report.symbol).unwrap_or(ptx);
        }
        interface::verify(&interface, &ptx, &stage.sources.main.path)?;
        Ok((interface, Some(ptx)))
    }

    /// `original` is the IR from before the repairs, which has the places for errors.
    fn emit(
        &self,
        stage: &Stage<'_>,
        module: &ir::Module,
        original: &str,
        backend: Backend<'_>,
    ) -> Result<String> {
        let arch = backend.arch;
        let mut ir = module.to_string();
        let mut verdict = aborts::emit(self, backend, &ir)?;
        if verdict.as_ref().is_ok_and(|ptx| word_copies::is_needed(module, ptx)) {
            // The one repair that has to come after the optimiser.
            let backend = Backend::start(self, arch, None)?;
            let mut optimised = llvm::optimise(self, &ir, arch)?;
            word_copies::run(&mut optimised)?;
            ir = optimised.to_string();
            verdict = aborts::emit(self, backend, &ir)?;
        }
        let ptx = match verdict {
            Ok(ptx) => ptx_text::without_local_atomics(&ptx),
            Err(said) => {
                let blame = Blame { module: &ir::Module::parse(original)?, stage };
                return Err(aborts::explain(&said, self, &ir, arch, blame)?.into());
            }
        };
        limits::check_ptx_size(&stage.sources.main.path, ptx.len())?;
        acceptance::accept(&ptx, arch, &self.config.root).or_else(|objections| {
            let blame = Blame { module: &ir::Module::parse(original)?, stage };
            Err(Error(objections.into_iter().map(|objection| objection.locate(blame)).collect()))
        })
    }

    /// A computed `@embedFile` path shows first as Zig's complaint that it was not staged.
    /// Returns whether another try could go further.
    fn add_embedded_files(&self, sources: &mut Sources, errors: &Error) -> Result<bool> {
        let before = (sources.files.len(), sources.top.clone());
        for (from, reference) in errors.0.iter().filter_map(wanted_file) {
            let path = sources.resolve(from, &reference);
            sources.add(&path, self.reader)?;
        }
        Ok(before != (sources.files.len(), sources.top.clone()))
    }

    /// The probe's calls can shift columns and add notes, so errors come from a copy without them.
    fn errors_without_probes(
        &self,
        sources: &Sources,
        arch: Arch,
        with_probes: Error,
    ) -> Result<Error> {
        let stage = self.stage(sources, Probes::Without)?;
        if let Outcome::Refused(errors) = zig::run(self, &stage, arch, None)? {
            return Ok(errors);
        }
        let is_users = |error: &Diagnostic| {
            error.location.as_ref().is_some_and(|place| sources.files.contains_key(&place.path))
        };
        let mut errors = with_probes.0;
        if errors.iter().all(is_users) {
            let note = "the host can change an `export const` in constant memory, so its value is not known at compile time";
            errors = errors.into_iter().map(|error| error.note(note)).collect();
        } else {
            errors.push(Diagnostic::bug(format_args!(
                "cannot find out the signatures in {}",
                sources.main.path
            )));
        }
        Ok(Error(errors))
    }
}

fn wanted_file(error: &Diagnostic) -> Option<(&Utf8PathBuf, String)> {
    let message = &error.message;
    let not_found =
        || Some(unescape(message.strip_prefix("failed opening \"")?.rsplit_once("\": ")?.0));
    let outside = || {
        Some(
            message
                .strip_prefix("embed of file outside package path: '")?
                .strip_suffix('\'')?
                .to_owned(),
        )
    };
    Some((&error.location.as_ref()?.path, not_found().or_else(outside)?))
}
