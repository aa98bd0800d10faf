//! Compiles one kernel file for each of its architectures.

use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use zigkernel_llvm_ir::Module;
use zigkernel_ptx::Arch;

use crate::diagnostic::{Diagnostic, Error, Result};
use crate::environment::Environment;
use crate::interface::Interface;
use crate::llvm::{self, Target};
use crate::pipeline::{Pipeline, Product};
use crate::reserved::ROOT_WAS_COMPILED;
use crate::settings::Settings;
use crate::source::{Reader, Sources, unescape};
use crate::stage::{Probes, Stage};
use crate::zig::{self, Outcome};

/// PTX for one architecture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// Such as `sm_80`.
    pub arch: String,
    /// The text.
    pub ptx: String,
}

/// Its methods add to `sources` any embedded files whose paths Zig computes at compile time.
#[derive(Clone, Copy)]
pub struct Compiler<'a> {
    pub environment: &'a dyn Environment,
    pub settings: &'a Settings,
    pub reader: &'a Reader,
}

impl Compiler<'_> {
    /// A file that turns out to have no kernels has no images.
    pub fn compile(self, sources: &mut Sources, archs: &[Arch]) -> Result<(Interface, Vec<Image>)> {
        let (mut merged, mut images) = (None::<Interface>, Vec::new());
        let names = Vec::from_iter(archs.iter().map(Arch::to_string));
        for (index, &arch) in archs.iter().enumerate() {
            let Product { interface, text } = self.run(sources, arch, None)?;
            images.extend(text.map(|ptx| Image { arch: arch.to_string(), ptx }));
            if !merged.get_or_insert_with(|| interface.clone()).merge(
                interface,
                &names[..index],
                &names[index],
            ) {
                let (file, oldest) = (&sources.main.path, archs[0]);
                let message = format!(
                    "{file} has other kernels, parameters or constants for {arch} than for {oldest}"
                );
                let help = "one launcher serves every architecture, so only the kernels' bodies and \
                    the numbers in directives may differ";
                return Err(Diagnostic::error(message).help(help).into());
            }
        }
        Ok((merged.unwrap_or_default(), images))
    }

    /// The IR or the PTX after one of [the passes](crate::passes::all), unless the file has no kernels.
    pub fn text_after(
        self,
        sources: &mut Sources,
        arch: Arch,
        pass: &str,
    ) -> Result<Option<String>> {
        Ok(self.run(sources, arch, Some(pass))?.text)
    }

    fn run(self, sources: &mut Sources, arch: Arch, last_pass: Option<&str>) -> Result<Product> {
        let environment = self.environment;
        let target = Target { environment, arch, optimize: self.settings.optimize };
        let optimiser = target.start_optimiser()?;
        let mut has_new_cache = false;
        loop {
            let stage = Stage::new(environment, self.settings, sources, Probes::With)?;
            let errors = match zig::build_ir(environment, &stage, arch)? {
                Outcome::Ir(ir) => {
                    let mut module = llvm::parse(&ir)?;
                    if take_root_marker(&mut module) {
                        let pipeline = Pipeline { stage: &stage, target, zigs_ir: &ir, last_pass };
                        return pipeline.run(module, optimiser);
                    }
                    let error = zig::did_nothing(environment);
                    if std::mem::replace(&mut has_new_cache, true) {
                        return Err(error.into());
                    }
                    continue;
                }
                Outcome::Refused(errors) => errors,
            };
            drop(stage);
            if !self.add_embedded_files(sources, &errors)? {
                return Err(self.errors_without_probes(sources, arch, errors)?);
            }
        }
    }

    /// A computed `@embedFile` path first appears in Zig's error that the file was not staged. Adds
    /// such files, and returns whether a retry could get further.
    fn add_embedded_files(self, sources: &mut Sources, errors: &Error) -> Result<bool> {
        let before = (sources.files.len(), sources.top.clone());
        for (from, reference) in errors.0.iter().filter_map(wanted_file) {
            let path = sources.resolve(from, &reference);
            sources.add(&path, self.reader)?;
        }
        Ok(before != (sources.files.len(), sources.top.clone()))
    }

    /// The probe's calls can shift columns and add notes, so errors come from a copy without them.
    fn errors_without_probes(
        self,
        sources: &Sources,
        arch: Arch,
        with_probes: Error,
    ) -> Result<Error> {
        let stage = Stage::new(self.environment, self.settings, sources, Probes::Without)?;
        if let Some(errors) = zig::check(self.environment, &stage, arch)? {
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
                "cannot determine the kernels' signatures in {}",
                sources.main.path
            )));
        }
        Ok(Error(errors))
    }
}

/// Whether Zig got as far as our root file.
fn take_root_marker(module: &mut Module) -> bool {
    module.globals.extract_if(.., |global| global.symbol.is(ROOT_WAS_COMPILED)).count() > 0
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
