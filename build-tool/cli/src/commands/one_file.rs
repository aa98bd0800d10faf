//! Compiles the one file that a command names.

use camino::{Utf8Path, Utf8PathBuf};
use clap::ArgMatches;
use zigkernel_build::tool::{Config, KernelModule, Result, Session, build_file};

use crate::libraries;
use crate::terminal::Terminal;
use crate::workspace::absolute;

pub(super) fn compile(
    matches: &ArgMatches,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<(KernelModule, Config)> {
    let (file, config) = named_file(matches)?;
    let built = build_file(session, &config, &file);
    terminal.report(&built.warnings, None);
    Ok((built.result?, config))
}

/// The file's absolute path, and its settings as overridden by the flags.
pub(super) fn named_file(matches: &ArgMatches) -> Result<(Utf8PathBuf, Config)> {
    let given = matches.get_one::<Utf8PathBuf>("file").cloned().unwrap_or_default();
    let file = absolute(&given)?;
    let mut config = config_for(&file)?;
    let forced = &mut config.forced;
    forced.arch = matches.get_one("arch").map(|&arch| vec![arch]).or(forced.arch.take());
    forced.optimize = matches.get_one("optimize").copied();
    forced.float = matches.get_one("float").copied();
    Ok((file, config))
}

/// The settings of the package whose kernels folder holds `file`, or else the defaults.
pub(super) fn config_for(file: &Utf8Path) -> Result<Config> {
    let manifest = file
        .ancestors()
        .map(|folder| folder.join("Cargo.toml"))
        .find(|manifest| manifest.is_file());
    match manifest.map(|manifest| libraries::config_of(&manifest, &[])).transpose()? {
        Some(config) if file.starts_with(&config.kernels) => Ok(config),
        _ => Config::standalone(file.parent().unwrap_or(file)),
    }
}
