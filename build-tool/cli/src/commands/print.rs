//! `ptx` and `bindings`: one file's output, with or without a package.

use std::io::{ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use clap::ArgMatches;
use zigkernel_build::tool::{
    self, Config, Diagnostic, KernelModule, Result, Session, build_file, normalize,
};

use crate::terminal::Terminal;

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

fn compile(
    matches: &ArgMatches,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<KernelModule> {
    let given = matches.get_one::<Utf8PathBuf>("file").cloned().unwrap_or_default();
    let file = normalize(
        &camino::absolute_utf8(&given).map_err(|error| Diagnostic::io("find", &given, error))?,
    );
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

pub(super) fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        // As under `| head`.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::io("write to", "stdout".into(), error).into())
        }
        _ => Ok(()),
    }
}
