//! Compiles the kernels of the selected packages.
//!
//! That fills the cache, with progress and errors that Cargo would hide. A package's build script
//! then takes its kernels from the cache if it uses the same build of zigkernel, and otherwise
//! compiles them itself. So the CLI can never hand a package what its own `zigkernel-build` would
//! not make.

use std::time::{Instant, SystemTime};

use camino::Utf8PathBuf;
use cargo_metadata::Package;
use zigkernel_build::tool::{
    Assembled, Assembler, Built, Code, Config, Diagnostic, Input, KernelModule, Nvidia, Prebuilt,
    Result, Session, TestOptions, Tested, add_cubins, assemble, build_package, run_test_blocks,
};

use crate::cargo::{Invocation, Verb};
use crate::terminal::{Terminal, count};
use crate::workspace::{Workspace, has_kernels};
use crate::{device_tests, emulator_gaps, libraries};

pub(crate) struct Compiled<'w> {
    workspace: &'w Workspace,
    pub(crate) modules: Vec<KernelModule>,
    /// The kernel files of the packages that needed no compiling.
    vendored: Vec<Code>,
    /// Empty unless ptxas has run.
    pub(crate) assembled: Vec<Assembled>,
    errors: Vec<(&'w Package, Vec<Diagnostic>)>,
    warnings: Vec<(&'w Package, Vec<Diagnostic>)>,
    tested: Vec<Tested>,
    /// Also counts the packages whose errors are left to Cargo.
    has_failures: bool,
    pub(crate) inputs: Vec<Input>,
    pub(crate) folders: Vec<Utf8PathBuf>,
    ptxas: Option<Utf8PathBuf>,
    cubins: Cubins,
    started: Instant,
}

/// What assembles the cubins of a package that asks for them.
#[derive(Clone, Copy)]
pub(crate) enum Cubins {
    /// This tool, which shows the errors of ptxas better than Cargo does.
    Here,
    /// The build script. A hot reload uses only the PTX, and should not wait for ptxas.
    InBuildScript,
}

pub(crate) fn compile<'w>(
    workspace: &'w Workspace,
    invocation: &Invocation<'_>,
    session: &Session<'_>,
    cubins: Cubins,
) -> Result<Compiled<'w>> {
    let selected = workspace.selected(invocation);
    let packages: Vec<_> =
        workspace.possible(invocation).into_iter().filter(|package| has_kernels(package)).collect();
    let is_check = invocation.verb == Verb::Check;
    // The other verbs leave this to Cargo, which also knows the packages of registries.
    if is_check {
        workspace.require_kernels(invocation)?;
    }
    let mut compiled = Compiled {
        workspace,
        modules: Vec::new(),
        vendored: Vec::new(),
        assembled: Vec::new(),
        errors: Vec::new(),
        warnings: Vec::new(),
        tested: Vec::new(),
        has_failures: false,
        inputs: Vec::new(),
        folders: Vec::new(),
        ptxas: if is_check { Nvidia::find_ptxas(session)? } else { None },
        cubins,
        started: Instant::now(),
    };
    for package in packages {
        let is_certain = selected.iter().any(|certain| certain.id == package.id);
        if let Err(error) = compiled.add(package, is_certain, invocation, session) {
            compiled.has_failures = true;
            // If Cargo does build one of the other packages, its build script will report the same
            // failure.
            if is_certain {
                compiled.errors.push((package, error.0));
            }
        }
    }
    Ok(compiled)
}

impl<'w> Compiled<'w> {
    fn add(
        &mut self,
        package: &'w Package,
        is_certain: bool,
        invocation: &Invocation<'_>,
        session: &Session<'_>,
    ) -> Result<()> {
        let config =
            libraries::config_of(&package.manifest_path, &invocation.forward(libraries::FLAGS))?;
        let is_check = invocation.verb == Verb::Check;
        let built = match Prebuilt::of(&config) {
            // The build script will use the vendored output, so Zig is not needed.
            Prebuilt::Fresh(fresh) if !is_check => {
                self.vendored.extend(fresh.code(&config));
                Built { result: Ok(Vec::new()), warnings: Vec::new(), inputs: fresh.inputs }
            }
            _ => build_package(session, &config),
        };
        self.folders.push(config.kernels.clone());
        self.inputs.extend_from_slice(&built.inputs);
        // If we continue after an error, Cargo must not reuse the kernels from before the error.
        if built.result.is_ok() || !is_certain {
            session.cache.update_trigger(&config.root, &built.inputs, SystemTime::now());
        }
        // Otherwise Cargo shows them, from the build script.
        if is_check || is_certain && built.result.is_err() {
            self.warnings.push((package, built.warnings));
        }
        let mut modules = built.result?;
        modules.retain(|module| module.kernel_count() > 0);
        if is_certain && modules.iter().any(|module| config.wants_cubin(&module.path)) {
            // The build script would install ptxas too, but Cargo would hide the progress.
            match self.cubins {
                _ if is_check => self.ptxas = Some(Assembler::find(session)?.path),
                Cubins::Here => add_cubins(session, &config, &mut modules)?,
                Cubins::InBuildScript => _ = Assembler::find(session)?,
            }
        }
        if is_certain && invocation.runs_test_blocks() {
            self.run_tests(&config, invocation, session)?;
        }
        if let Some(ptxas) = &self.ptxas {
            let images = assemble(session, ptxas, &config, &modules)?;
            self.warnings
                .push((package, images.iter().flat_map(|image| image.warnings.clone()).collect()));
            self.assembled.extend(images);
        }
        if is_check {
            let gaps =
                modules.iter().flat_map(|module| emulator_gaps::of(module, &config.folders()));
            self.warnings.push((package, gaps.collect()));
        }
        self.modules.extend(modules);
        Ok(())
    }

    fn run_tests(
        &mut self,
        config: &Config,
        invocation: &Invocation<'_>,
        session: &Session<'_>,
    ) -> Result<()> {
        let (filter, checks) =
            (invocation.values("filter").pop(), invocation.values("check").pop());
        let options = TestOptions { filter: filter.as_deref(), no_run: invocation.has("no-run") };
        self.tested.extend(match invocation.has("device") {
            true => device_tests::run(session, config, options, checks.as_deref())?,
            false => run_test_blocks(session, config, options)?,
        });
        Ok(())
    }

    /// Every kernel file that the program will hold.
    pub(crate) fn into_code(self) -> Vec<Code> {
        self.modules.into_iter().map(KernelModule::into_code).chain(self.vendored).collect()
    }

    pub(crate) fn has_tests(&self) -> bool {
        !self.tested.is_empty()
    }

    pub(crate) fn is_complete(&self) -> bool {
        !self.has_failures
    }

    /// Shows the errors, and returns whether there were none.
    pub(crate) fn report(&self, terminal: &Terminal) -> bool {
        terminal.end_progress();
        for (package, diagnostics) in self.warnings.iter().chain(&self.errors) {
            terminal.report(diagnostics, Some((package, &self.workspace.metadata.workspace_root)));
        }
        self.errors.is_empty()
    }

    /// Shows what the `test` blocks did, and returns whether they all passed.
    pub(crate) fn report_tests(&self, terminal: &Terminal) -> bool {
        for Tested { path, place, passed, output } in &self.tested {
            let message =
                format!("the `test` blocks of {}, {place}\n{output}", terminal.short(path));
            if *passed {
                terminal.status("Tested", message.trim_end());
            } else {
                terminal.failure("Failed", message.trim_end());
            }
        }
        self.tested.iter().all(|tested| tested.passed)
    }

    pub(crate) fn summarize(&self, verb: Verb, terminal: &Terminal) {
        let is_check = verb == Verb::Check;
        if is_check || self.modules.iter().any(|module| module.was_compiled) {
            let kernels =
                count(self.modules.iter().map(KernelModule::kernel_count).sum(), "kernel");
            let (files, seconds) =
                (count(self.modules.len(), "file"), self.started.elapsed().as_secs_f32());
            let checked = if self.ptxas.is_some() { ", accepted by ptxas," } else { "" };
            terminal.status(
                if is_check { "Checked" } else { "Compiled" },
                format_args!("{kernels} from {files}{checked} in {seconds:.2}s"),
            );
        }
        if is_check && self.ptxas.is_none() {
            terminal.note(
                "the PTX was not assembled; `cargo zigkernel setup --nvidia` installs the \
                assembler, ptxas",
            );
        }
    }
}
