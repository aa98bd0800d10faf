//! `new` and `init`.

mod manifest;
mod origin;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::Package;
use clap::ArgMatches;
use manifest::Manifest;
use origin::Origin;
use zigkernel_build::tool::{Cache, Config, Diagnostic, ModuleGraph, Result};

use crate::cargo;
use crate::terminal::Terminal;
use crate::workspace::{Workspace, absolute};

pub(crate) fn new(matches: &ArgMatches, terminal: &Terminal) -> Result<()> {
    let (folder, origin) = (folder(matches)?, Origin::choose(matches)?);
    if folder.exists() {
        let error = Diagnostic::error(format!("{} already exists", terminal.short(&folder)));
        return Err(error.help("run `cargo zigkernel init` there, or choose another path").into());
    }
    create("new", &folder, matches)?;
    let mut report = Vec::new();
    set_up(&folder, &origin, &mut report)?;
    // The root manifest of a surrounding workspace.
    for done in report {
        if let Done::Updated(path) = done
            && !path.starts_with(&folder)
        {
            terminal.status("Updated", terminal.short(&path));
        }
    }
    let folder = terminal.short(&folder);
    terminal.status(
        "Created",
        format_args!("{folder}; try `cargo zigkernel run` and `cargo zigkernel test` there"),
    );
    Ok(())
}

pub(crate) fn init(matches: &ArgMatches, terminal: &Terminal) -> Result<()> {
    let (folder, origin) = (folder(matches)?, Origin::choose(matches)?);
    let mut report = Vec::new();
    if !folder.join("Cargo.toml").exists() {
        create("init", &folder, matches)?;
        report.push(Done::Created(folder.join("Cargo.toml")));
    }
    let result = set_up(&folder, &origin, &mut report);
    if report.is_empty() && result.is_ok() {
        terminal.note("the package is already set up");
    }
    for done in report {
        match done {
            Done::Created(path) => terminal.status("Created", terminal.short(&path)),
            Done::Updated(path) => terminal.status("Updated", terminal.short(&path)),
            Done::NoEmulator(path) => terminal.warn(format_args!(
                "`zigkernel` in {} lacks the `emulator` feature; add it to run kernels without a GPU",
                terminal.short(&path)
            )),
            Done::Left(path, todo) => {
                terminal.warn(format_args!("{} was left as it is; {todo}", terminal.short(&path)))
            }
        }
    }
    result
}

enum Done {
    Created(Utf8PathBuf),
    Updated(Utf8PathBuf),
    /// An existing file that was left unchanged, and what the user must do to it.
    Left(Utf8PathBuf, &'static str),
    NoEmulator(Utf8PathBuf),
}

fn folder(matches: &ArgMatches) -> Result<Utf8PathBuf> {
    absolute(matches.get_one::<Utf8PathBuf>("path").map_or(".".into(), Utf8PathBuf::as_path))
}

/// Cargo checks the name, starts version control and joins a surrounding workspace.
fn create(verb: &str, folder: &Utf8Path, matches: &ArgMatches) -> Result<()> {
    let name = matches.get_one::<String>("name").map(String::as_str).or(folder.file_name());
    check_name(name.unwrap_or_default(), "choose another with `--name`")?;
    let (main, ignore) = (folder.join("src/main.rs"), folder.join(".gitignore"));
    let (had_main, had_ignore) = (main.exists(), ignore.exists());
    let flags = ["name", "vcs"]
        .iter()
        .filter_map(|flag| Some(format!("--{flag}={}", matches.get_one::<String>(flag)?)));
    cargo::output([verb, "--quiet", folder.as_str()].map(String::from).into_iter().chain(flags))?;

    if !had_main && main.exists() {
        fs::write(&main, include_str!("../../templates/main.rs.in"))
            .map_err(|error| Diagnostic::io("write", &main, error))?;
    }
    if !had_ignore {
        ignore_zig_cache(&ignore)?;
    }
    Ok(())
}

/// Cargo cannot tell a package from a dependency with the same name and version.
fn check_name(name: &str, help: &str) -> Result<()> {
    if matches!(
        name.strip_prefix("zigkernel"),
        Some("" | "-build" | "-device" | "-emulator" | "-ptx")
    ) {
        let message = format!(
            "the package name `{name}` is also the name of a crate that it would depend on"
        );
        return Err(Diagnostic::error(message).help(help).into());
    }
    Ok(())
}

/// Adds Zig's cache folder to the ignore file, since an editor creates it by running `build.zig`.
/// Returns whether a line was added.
fn ignore_zig_cache(path: &Utf8Path) -> Result<bool> {
    let Ok(old) = fs::read_to_string(path) else { return Ok(false) };
    if old.lines().any(|line| !line.starts_with('#') && line.contains(".zig-cache")) {
        return Ok(false);
    }
    let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let start = if old.is_empty() || old.ends_with('\n') { "" } else { end };
    let file = File::options().append(true).open(path);
    file.and_then(|mut file| write!(file, "{start}/.zig-cache{end}"))
        .map_err(|error| Diagnostic::io("write", path, error))?;
    Ok(true)
}

fn set_up(folder: &Utf8Path, origin: &Origin, report: &mut Vec<Done>) -> Result<()> {
    let workspace = Workspace::of_manifest(&folder.join("Cargo.toml"))?;
    let real_folder = folder.canonicalize_utf8().ok();
    let is_here = |package: &&Package| {
        package.manifest_path.parent().and_then(|parent| parent.canonicalize_utf8().ok())
            == real_folder
    };
    let package = workspace.metadata.packages.iter().find(is_here).ok_or_else(|| {
        Diagnostic::error(format!("{folder} holds a workspace, but no package"))
            .help("run `init` in the folder of one of its members")
    })?;
    check_name(&package.name, "change `name` in its Cargo.toml")?;
    let config = Config::read(&package.manifest_path)?;

    let mut manifest = Manifest::open(&package.manifest_path)?;
    manifest.check_build_script_is_on()?;
    let has_emulator = manifest.add_dependencies(package, origin)?;
    report.extend(manifest.save()?.map(Done::Updated));
    if has_emulator {
        let mut root = Manifest::open(&workspace.metadata.workspace_root.join("Cargo.toml"))?;
        root.optimize_emulator(origin)?;
        report.extend(
            root.save()?
                .filter(|path| *path != package.manifest_path || report.is_empty())
                .map(Done::Updated),
        );
    } else {
        report.push(Done::NoEmulator(package.manifest_path.clone()));
    }
    let ignore = folder.join(".gitignore");
    if ignore_zig_cache(&ignore)? {
        report.push(Done::Updated(ignore));
    }

    let script = package.targets.iter().find(|target| target.is_custom_build());
    let script = script.map_or(folder.join("build.rs"), |script| script.src_path.clone());
    let mut add =
        |path: Utf8PathBuf, text: &str, if_different: Option<(&str, &'static str)>| -> Result<()> {
            if write_new(&path, text)? {
                report.push(Done::Created(path));
            } else if let Some((mark, todo)) = if_different
                && !fs::read_to_string(&path).is_ok_and(|old| old.contains(mark))
            {
                report.push(Done::Left(path, todo));
            }
            Ok(())
        };
    add(
        script,
        include_str!("../../templates/build.rs.in"),
        Some(("zigkernel_build", "call `zigkernel_build::build();` in its `main`")),
    )?;
    add(
        folder.join("build.zig"),
        include_str!("../../templates/build.zig"),
        Some((
            "zigkernel",
            "for completion in editors, add to it the modules that `cargo zigkernel \
                modules` lists",
        )),
    )?;

    let sample = config.kernels.join("blas.zig");
    let has_kernels = config.kernels.exists()
        && !ModuleGraph::of(&Cache::of_user()?, &config)?.kernels.is_empty();
    if !has_kernels && !sample.exists() {
        add(sample, include_str!("../../templates/blas.zig"), None)?;
        add(
            folder.join("tests/kernels.rs"),
            include_str!("../../templates/test.rs.in"),
            Some(("saxpy", "the sample kernel has no test")),
        )?;
    }
    Ok(())
}

/// Returns `false` if the path already exists.
fn write_new(path: &Utf8Path, text: &str) -> Result<bool> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        match File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
            file => file?.write_all(text.as_bytes()).map(|()| true),
        }
    };
    Ok(write().map_err(|error: std::io::Error| Diagnostic::io("write", path, error))?)
}
