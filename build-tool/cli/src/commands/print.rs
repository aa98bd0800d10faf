//! `ptx`, `bindings` and `modules`, which print what the build makes or uses.

use camino::{Utf8Path, Utf8PathBuf};
use clap::ArgMatches;
use zigkernel_build::tool::{
    self, Cache, Config, KernelModule, ModuleGraph, Result, Session, build_file,
};

use crate::terminal::{Terminal, print};
use crate::workspace::absolute;

pub(super) fn ptx(matches: &ArgMatches, session: &Session<'_>, terminal: &Terminal) -> Result<()> {
    let images = compile(matches, session, terminal)?.images;
    if images.len() > 1 {
        terminal
            .note(format_args!("this is the PTX for {}; `--arch` chooses another", images[0].arch));
    }
    images.first().map_or(Ok(()), |image| print(&image.ptx))
}

pub(super) fn bindings(
    matches: &ArgMatches,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<()> {
    print(&tool::bindings(&[compile(matches, session, terminal)?])?)
}

/// The `build.zig` that `new` writes reads this, so the format must not change.
pub(super) fn modules(matches: &ArgMatches) -> Result<()> {
    let manifest =
        absolute(matches.get_one::<String>("manifest-path").map_or("", String::as_str).into())?;
    let graph = ModuleGraph::of(&Cache::of_user()?, &Config::read(&manifest)?)?;
    // Each module can import those before it, so the device library comes first.
    let (library, others): (Vec<_>, Vec<_>) =
        graph.imports.iter().partition(|(name, _)| *name == "zcuda_kernel");
    let imports = library.into_iter().chain(others).map(|(name, path)| format!("{name}\t{path}\n"));
    print(
        &imports.chain(graph.kernels.iter().map(|path| format!("\t{path}\n"))).collect::<String>(),
    )
}

fn compile(
    matches: &ArgMatches,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<KernelModule> {
    let given = matches.get_one::<Utf8PathBuf>("file").cloned().unwrap_or_default();
    let file = absolute(&given)?;
    let mut config = config_for(&file)?;
    let forced = &mut config.forced;
    forced.arch = matches.get_one("arch").map(|&arch| vec![arch]).or(forced.arch.take());
    forced.optimize = matches.get_one("optimize").copied();
    forced.float = matches.get_one("float").copied();

    let module = build_file(session, &config, &file);
    terminal.end_progress();
    module
}

/// The settings of the package whose kernels folder holds `file`, or else the defaults.
fn config_for(file: &Utf8Path) -> Result<Config> {
    let manifest = file
        .ancestors()
        .map(|folder| folder.join("Cargo.toml"))
        .find(|manifest| manifest.is_file());
    match manifest.map(|manifest| Config::read(&manifest)).transpose()? {
        Some(config) if file.starts_with(&config.kernels) => Ok(config),
        _ => Config::standalone(file.parent().unwrap_or(file)),
    }
}
