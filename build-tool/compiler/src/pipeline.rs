//! Takes Zig's IR through the passes and LLVM, to PTX.

use std::fmt::Display;
use std::slice;

use camino::Utf8PathBuf;
use zigkernel_llvm_ir::Module;
use zigkernel_ptx::Listing;

use crate::debug_info::UserFiles;
use crate::diagnostic::Error;
use crate::interface::Interface;
use crate::llvm::{self, Failure, Job, LlvmError, Optimiser, Target};
use crate::locate::Locator;
use crate::passes::{self, Context, IrPass, PassError, PtxPass};
use crate::stage::Stage;
use crate::{limits, probe, reader, routines};

pub(crate) struct Pipeline<'a> {
    pub(crate) stage: &'a Stage<'a>,
    pub(crate) target: Target<'a>,
    pub(crate) zigs_ir: &'a str,
    /// The pass to stop after, if not the last of all.
    pub(crate) last_pass: Option<&'a str>,
}

#[derive(Default)]
pub(crate) struct Product {
    /// Empty if the pipeline has stopped early.
    pub(crate) interface: Interface,
    /// What the last pass left. `None` if the file has no kernels.
    pub(crate) text: Option<String>,
}

/// Why the pipeline ends early.
enum Stop {
    /// `last_pass` has run, and left this.
    Asked(String),
    Failed(Error),
    /// The errors of a pass, which do not have source locations yet.
    Refused(PassError),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Pipeline<'_> {
    /// `module` is Zig's IR, parsed.
    pub(crate) fn run(&self, module: Module, optimiser: Optimiser<'_>) -> Result<Product, Error> {
        match self.run_passes(module, optimiser) {
            Ok(product) => Ok(product),
            Err(Stop::Asked(text)) => Ok(Product { text: Some(text), ..Product::default() }),
            Err(Stop::Failed(error)) => Err(error),
            Err(Stop::Refused(PassError(problems))) => {
                let locator = Locator { module: &llvm::parse(self.zigs_ir)?, stage: self.stage };
                let placed =
                    problems.into_iter().map(|each| locator.place(each.error, each.origin));
                Err(Error(placed.collect()))
            }
        }
    }

    fn run_passes(&self, mut module: Module, optimiser: Optimiser<'_>) -> Result<Product, Stop> {
        self.after(passes::ZIG.name, self.zigs_ir)?;
        let Stage { settings, sources, .. } = self.stage;
        let reports = probe::take_reports(&mut module)?;
        let kernels = reports.iter().filter(|report| report.is_kernel());
        limits::check_kernel_count(&sources.main.path, kernels.count())?;
        let interface = reader::read(&reports, &module, self.stage)?;
        let has_tests = settings.device_tests.is_some();
        if interface.kernels.is_empty() && !has_tests {
            return Ok(Product { interface, text: None });
        }

        let in_package =
            |path: Utf8PathBuf| Some(settings.folders.name_of(&self.stage.original(&path)?.path));
        let context = Context {
            arch: self.target.arch,
            float: settings.float,
            has_tests,
            folders: &settings.folders,
            interface: &interface,
            aliases: probe::aliases(&reports),
            user_files: UserFiles::find(&module.nodes, in_package),
            routines: &|symbols| {
                routines::definitions(self.target.environment, settings.float, symbols)
            },
        };
        self.edit_ir(passes::ON_ZIGS_IR, &mut module, &context)?;
        let backend = self.target.start_backend()?;
        let mut ir = self.optimise(optimiser, &module)?;
        self.after(passes::OPTIMISE.name, &ir)?;

        let mut module = llvm::parse(&ir)?;
        for pass in passes::BETWEEN_OPTIMISATIONS {
            let before = module.functions.clone();
            self.edit_ir(slice::from_ref(pass), &mut module, &context)?;
            if module.functions != before {
                ir = self.optimise(self.target.start_optimiser()?, &module)?;
                module = llvm::parse(&ir)?;
            }
        }
        self.after(passes::OPTIMISE_AGAIN.name, &ir)?;

        self.edit_ir(passes::ON_OPTIMISED_IR, &mut module, &context)?;
        let ptx = backend.emit(&module.to_string())?;
        let ptx = ptx.or_else(|error| self.explain(&error, Job::Emit, &module))?;
        limits::check_ptx_size(&sources.main.path, ptx.len())?;
        self.after(passes::EMIT.name, &ptx)?;
        let ptx = self.edit_ptx(passes::ON_PTX, ptx, &context)?;
        Ok(Product { interface, text: Some(ptx) })
    }

    fn optimise(&self, optimiser: Optimiser<'_>, module: &Module) -> Result<String, Error> {
        let ir = optimiser.optimise(&module.to_string())?;
        ir.or_else(|error| self.explain(&error, Job::Optimise, module))
    }

    /// Turns LLVM's failure into a diagnostic. Always returns an error.
    fn explain(&self, error: &LlvmError, job: Job, input: &Module) -> Result<String, Error> {
        let locator = Locator { module: &llvm::parse(self.zigs_ir)?, stage: self.stage };
        Err(Failure { error, job, input, target: self.target }.explain(&locator)?.into())
    }

    fn edit_ir(
        &self,
        passes: &[IrPass],
        module: &mut Module,
        context: &Context<'_>,
    ) -> Result<(), Stop> {
        for pass in passes.iter().filter(|pass| !self.stage.settings.skips(pass.name)) {
            pass.apply(module, context).map_err(Stop::Refused)?;
            self.after(pass.name, &*module)?;
        }
        Ok(())
    }

    /// The text is read again only after a pass that has changed it.
    fn edit_ptx(
        &self,
        passes: &[PtxPass],
        ptx: String,
        context: &Context<'_>,
    ) -> Result<String, Stop> {
        let listing = Listing::read(&ptx);
        for (index, pass) in
            passes.iter().enumerate().filter(|(_, pass)| !self.stage.settings.skips(pass.name))
        {
            let edited = pass.apply(&listing, context).map_err(Stop::Refused)?;
            self.after(pass.name, edited.as_ref().unwrap_or(&ptx))?;
            if let Some(edited) = edited {
                drop(listing);
                return self.edit_ptx(&passes[index + 1..], edited, context);
            }
        }
        Ok(ptx)
    }

    fn after(&self, pass: &str, left: impl Display) -> Result<(), Stop> {
        if self.last_pass == Some(pass) { Err(Stop::Asked(left.to_string())) } else { Ok(()) }
    }
}
