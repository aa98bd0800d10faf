//! Gathers the profiles of the processes that one run starts, and adds their sources and what ptxas says.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use zigkernel_build::tool::{
    Code, Diagnostic, Folders, Installs, Nvidia, Resources, Result, Session, resources_in,
};
use zigkernel_profile::{Assembly, KernelProfile, Profile, record};

use crate::cargo::Invocation;
use crate::libraries;
use crate::terminal::Terminal;
use crate::workspace::{Workspace, has_kernels};

pub(crate) struct Recording(TempDir);

fn failed(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot use a temporary folder: {error}"))
}

impl Recording {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(TempDir::with_prefix("zigkernel-profile-").map_err(failed)?))
    }

    /// The Cargo command that the user asked for, set to run on the emulator.
    pub(crate) fn command(
        &self,
        invocation: &Invocation<'_>,
        installs: Installs,
        terminal: &Terminal,
    ) -> Command {
        let mut command = invocation.command_without("message-format", installs);
        command.env("ZIGKERNEL_DEVICE", "emulator").env(record::FOLDER_VARIABLE, self.0.path());
        if terminal.is_json() {
            command.stdout(std::io::stderr());
        }
        command
    }

    /// `modules` are the kernel files that the programs hold.
    pub(crate) fn finish(
        self,
        workspace: &Workspace,
        invocation: &Invocation<'_>,
        modules: &[Code],
        session: &Session<'_>,
    ) -> Result<Profile> {
        let mut profile = self.read()?;
        let flags = invocation.forward(libraries::FLAGS);
        let packages =
            workspace.possible(invocation).into_iter().filter(|package| has_kernels(package));
        let configs = Vec::from_iter(packages.filter_map(|package| {
            Some((&package.name, libraries::config_of(&package.manifest_path, &flags).ok()?))
        }));
        let here = Folders::without_libraries(&workspace.metadata.workspace_root);
        for kernel in &mut profile.kernels {
            let module =
                modules.iter().find(|module| module.images.iter().any(|ptx| **ptx == *kernel.ptx));
            let config = configs
                .iter()
                .find(|(name, _)| module.is_some_and(|module| module.package == name.as_str()));
            let folders = config.map_or_else(|| here.clone(), |(_, config)| config.folders());
            kernel.read_sources(|file| folders.path_of(file).into());
        }
        add_assembly(&mut profile.kernels, session)?;
        Ok(profile)
    }

    fn read(&self) -> Result<Profile> {
        let entries = fs::read_dir(&self.0).map_err(failed)?;
        let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.path()));
        paths.retain(|path| {
            path.extension().is_some_and(|extension| extension == record::EXTENSION)
        });
        paths.sort();
        let mut profile = Profile::default();
        for path in paths {
            let kernels =
                record::read(&fs::read_to_string(path).map_err(failed)?).map_err(|error| {
                    Diagnostic::error(error.to_string())
                        .help("use the same release of `cargo-zigkernel` and of `zigkernel`")
                })?;
            for kernel in kernels {
                profile.add(kernel);
            }
        }
        Ok(profile)
    }
}

/// Assembles each module once, for the GPU that the emulator has presented.
fn add_assembly(kernels: &mut [KernelProfile], session: &Session<'_>) -> Result<()> {
    let Some(ptxas) = Nvidia::find_ptxas(session)? else { return Ok(()) };
    let mut modules = Vec::new();
    for kernel in &*kernels {
        if !modules.contains(&(&*kernel.ptx, kernel.device)) {
            modules.push((&*kernel.ptx, kernel.device));
        }
    }
    let resources = resources_in(session, &ptxas, &modules)?;
    let find = |kernel: &KernelProfile| {
        let index = modules.iter().position(|&module| module == (&*kernel.ptx, kernel.device))?;
        resources[index].get(&kernel.name).map(assembly)
    };
    let found = Vec::from_iter(kernels.iter().map(find));
    for (kernel, assembly) in kernels.iter_mut().zip(found) {
        kernel.assembly = assembly;
    }
    Ok(())
}

fn assembly(resources: &Resources) -> Assembly {
    Assembly {
        registers: resources.registers as u32,
        barriers: resources.barriers as u32,
        shared: resources.shared as u32,
        stack: resources.stack as u32,
        spill_stores: resources.spill_stores as u32,
        spill_loads: resources.spill_loads as u32,
    }
}
