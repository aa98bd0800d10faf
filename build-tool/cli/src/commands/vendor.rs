//! `vendor`: stores each selected package's output in it, or checks what is stored.

use cargo_metadata::Package;
use clap::ArgMatches;
use zigkernel_build::tool::{
    Config, Diagnostic, Error, Fresh, Prebuilt, Result, Session, relative, vendor,
};

use crate::cargo::{self, Invocation, Verb};
use crate::libraries;
use crate::terminal::Terminal;
use crate::workspace::{Workspace, has_kernels};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const HOW_TO_INCLUDE: &str = "see `include` and `exclude` in Cargo.toml, and .gitignore";

pub(super) fn run<'s>(
    matches: &ArgMatches,
    session: &impl Fn() -> Result<Session<'s>>,
    terminal: &Terminal,
) -> Result<()> {
    let invocation = Invocation { verb: Verb::Check, matches };
    let workspace = Workspace::find(&invocation)?;
    workspace.require_kernels(&invocation)?;
    let packages: Vec<_> =
        workspace.roots(&invocation).into_iter().filter(|package| has_kernels(package)).collect();
    if packages.is_empty() {
        let error =
            Diagnostic::error("only the dependencies of the selected packages have kernels");
        return Err(error.help("name one with `-p`, or pass `--workspace`").into());
    }
    let each = packages.into_iter().map(|package| {
        let config =
            libraries::config_of(&package.manifest_path, &invocation.forward(libraries::FLAGS))?
                .as_declared();
        match matches.get_flag("check") {
            true => check(package, &config, &invocation, terminal),
            false => store(package, &config, &invocation, &session()?, terminal),
        }
    });
    Error::gather(each).map(drop)
}

fn check(
    package: &Package,
    config: &Config,
    invocation: &Invocation<'_>,
    terminal: &Terminal,
) -> Result<()> {
    let folder = Prebuilt::folder(config);
    match Prebuilt::of(config) {
        Prebuilt::Absent => Err(Diagnostic::error(format!("there is no {folder}"))
            .help("run `cargo zigkernel vendor`")
            .into()),
        Prebuilt::Stale(stale) | Prebuilt::Overridden(stale) => Err(stale.into()),
        Prebuilt::Fresh(fresh) => {
            if let Some(omissions) = omissions(&fresh, package, config, invocation) {
                return Err(Diagnostic::error(omissions).help(HOW_TO_INCLUDE).into());
            }
            terminal.status("Checked", format_args!("{} is up to date", terminal.short(&folder)));
            if fresh.made_by != VERSION {
                let made_by = fresh.made_by;
                terminal.note(format_args!(
                    "zigkernel {made_by} generated the stored files; `vendor` would use \
                        {VERSION}"
                ));
            }
            Ok(())
        }
    }
}

fn store(
    package: &Package,
    config: &Config,
    invocation: &Invocation<'_>,
    session: &Session<'_>,
    terminal: &Terminal,
) -> Result<()> {
    let tree = ["tree", "--edges=build", "--depth=1", "--prefix=none"];
    require_our_version(&ask_cargo(&tree, package, invocation)?)?;
    let built = vendor(session, config);
    terminal.report(&built.warnings, None);
    let fresh = built.result?;
    terminal.status("Vendored", terminal.short(&Prebuilt::folder(config)));
    if let Some(omissions) = omissions(&fresh, package, config, invocation) {
        terminal.warn(format_args!("{omissions}; {HOW_TO_INCLUDE}"));
    }
    Ok(())
}

fn ask_cargo(arguments: &[&str], package: &Package, invocation: &Invocation<'_>) -> Result<String> {
    let which = ["--manifest-path", package.manifest_path.as_str(), "--package", &package.name];
    let flags = invocation.forward(["offline", "frozen"]);
    cargo::output(arguments.iter().copied().chain(which).chain(flags.iter().map(String::as_str)))
}

/// The launchers call into the runtime, which may be older than this tool.
fn require_our_version(build_dependencies: &str) -> Result<()> {
    let mut versions =
        build_dependencies.lines().filter_map(|line| line.strip_prefix("zigkernel-build v"));
    match versions.next().and_then(|rest| rest.split(' ').next()) {
        Some(VERSION) => Ok(()),
        Some(locked) => {
            let message =
                format!("the package has zigkernel-build {locked}, and this tool is {VERSION}");
            Err(Diagnostic::error(message)
                .help("install the same version of cargo-zigkernel, or run `cargo update`")
                .into())
        }
        None => Err(Diagnostic::error("the package has no build-dependency on `zigkernel-build`")
            .help("`cargo zigkernel init` adds it")
            .into()),
    }
}

/// Says what the published crate would lack.
fn omissions(
    fresh: &Fresh,
    package: &Package,
    config: &Config,
    invocation: &Invocation<'_>,
) -> Option<String> {
    // `cargo package` fails for a package that cannot be published, and then omissions do not
    // matter.
    let list = ask_cargo(&["package", "--list", "--allow-dirty"], package, invocation).ok()?;
    let list = list.replace('\\', "/");
    let names = fresh.files.iter().map(|path| relative(path, &config.root));
    let omitted: Vec<_> = names.filter(|name| !list.lines().any(|line| line == name)).collect();
    (!omitted.is_empty()).then(|| format!("`cargo package` would leave out {}", omitted.join(", ")))
}
