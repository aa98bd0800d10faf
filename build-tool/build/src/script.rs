//! The build as a Cargo build script.

use std::fs;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use crate::cache::Cache;
use crate::config::{ARCH_VARIABLE, Config, native};
use crate::cubin;
use crate::libraries::{self, Catalogs};
use crate::output::{BINDINGS, Output};
use crate::package::build_package;
use crate::session::{Event, Installs, Session};
use crate::toolchain::{PTXAS_VARIABLE, ZIG_VARIABLE};
use crate::vendor::Prebuilt;
use zigkernel_compiler::diagnostic::{Diagnostic, Error, Result, Severity};
use zigkernel_compiler::files::variable;
use zigkernel_compiler::source::Input;

pub(crate) fn run() -> Result<()> {
    let out = cargo_path("OUT_DIR")?.join("zigkernel");
    // After a failure, the output of an earlier build must not remain.
    build(&out).inspect_err(|_| _ = fs::remove_dir_all(&out))
}

fn build(out: &Utf8Path) -> Result<()> {
    // If the trigger's mtime were later than the start of this script, Cargo would run the script
    // again.
    let before_start = SystemTime::now() - Duration::from_secs(5);
    let manifest = cargo_path("CARGO_MANIFEST_DIR")?.join("Cargo.toml");
    let mut config = Config::read(&manifest)?;
    let catalogs = libraries::receive(&mut config)?;
    let cache = || Cache::of_user_or(&out.with_file_name("zigkernel-cache"));

    let (output, inputs) = match Prebuilt::of(&config).with_types_of(&catalogs) {
        Prebuilt::Absent => compile(&config, &catalogs, cache()?)?,
        Prebuilt::Fresh(fresh) => (fresh.output, fresh.inputs),
        // `cargo publish` builds the packaged crate, so stale output fails for the author instead
        // of for the users.
        Prebuilt::Stale(stale) if config.is_published => return Err(stale.into()),
        Prebuilt::Stale(stale) | Prebuilt::Overridden(stale) => {
            let stale = Diagnostic { severity: Severity::Warning, ..stale };
            warn(&stale, &config);
            compile(&config, &catalogs, cache()?)
                .map_err(|error| Error([vec![stale], error.0].concat()))?
        }
    };
    output.write(out)?;
    if !config.offers.is_empty() {
        let file = out.with_file_name("zigkernel-library.json");
        directive(&libraries::announce(&config, output.catalog(), &file)?, &file)?;
    }

    let cache = (!config.is_published).then(cache).and_then(Result::ok);
    let trigger = cache.and_then(|cache| cache.update_trigger(&config.root, &inputs, before_start));
    // Naming a file that is not there would make every build run the script.
    let folders = [config.kernels.clone(), Prebuilt::folder(&config)];
    let folders = folders.iter().filter(|folder| folder.exists());
    let found = inputs.iter().filter(|input| input.content.is_some());
    let outside = found.map(|input| &input.path).filter(|path| !path.starts_with(&config.kernels));
    for path in [&manifest].into_iter().chain(folders).chain(outside).chain(&trigger) {
        directive("rerun-if-changed=", path)?;
    }
    println!("cargo::rerun-if-env-changed={ARCH_VARIABLE}");
    directive("rustc-env=ZIGKERNEL_BINDINGS=", &out.join(BINDINGS))
}

fn compile(config: &Config, catalogs: &Catalogs, cache: Cache) -> Result<(Output, Vec<Input>)> {
    let mut session = Session::new(cache, installs(), &show);
    session.jobs = variable("NUM_JOBS").and_then(|jobs| jobs.parse().ok()).unwrap_or(1);
    // SAFETY: Cargo has passed these descriptors to this process, and nothing here closes them.
    session.jobserver = unsafe { jobserver::Client::from_env_ext(true) }.client.ok();
    let built = build_package(&session, config);
    built.warnings.iter().for_each(|warning| warn(warning, config));
    let mut modules = built.result?;
    cubin::add(&session, config, &mut modules)?;
    let (output, _) = Output::of(&modules, config, catalogs)?;
    if output.has_cubins() {
        println!("cargo::rerun-if-env-changed={PTXAS_VARIABLE}");
    }

    let zig = session.zig()?;
    // Our own Zig never changes, and may be newer than this run of the script.
    if !zig.is_own {
        directive("rerun-if-changed=", &zig.path)?;
    }
    for name in
        [ZIG_VARIABLE].into_iter().chain(native::was_asked().then_some("CUDA_VISIBLE_DEVICES"))
    {
        println!("cargo::rerun-if-env-changed={name}");
    }
    Ok((output, built.inputs))
}

fn warn(warning: &Diagnostic, config: &Config) {
    let text = warning.render(Some(&config.root), false);
    // Cargo starts each line with "warning:" already.
    let text = text.strip_prefix("warning: ").unwrap_or(&text);
    text.trim_end().lines().for_each(|line| println!("cargo::warning={line}"));
}

fn installs() -> Installs {
    match (variable("ZIGKERNEL_INSTALL").as_deref(), variable("CARGO_NET_OFFLINE").as_deref()) {
        (_, Some("true")) => Installs::Offline,
        (Some("1"), _) => Installs::Allowed,
        _ => Installs::NotAsked,
    }
}

/// Cargo shows a script's warnings when it ends, and the rest only under `-vv`.
fn show(event: Event<'_>) {
    match event {
        Event::Installed(tool, folder) => println!("cargo::warning=installed {tool} in {folder:?}"),
        Event::InstallerSays(line) => eprintln!("{line}"),
        _ => {}
    }
}

fn directive(key: &str, path: &Utf8Path) -> Result<()> {
    // Cargo would read what follows a line break as another directive.
    if path.as_str().contains(['\n', '\r']) {
        return Err(Diagnostic::error(format!("the path {path:?} has a line break in it"))
            .help("rename it")
            .into());
    }
    println!("cargo::{key}{path}");
    Ok(())
}

fn cargo_path(name: &str) -> Result<Utf8PathBuf> {
    let path = std::env::var_os(name).ok_or_else(|| {
        Diagnostic::error(format!("{name} is not set"))
            .help("call `zigkernel_build::build()` from a build script")
    })?;
    zigkernel_compiler::files::utf8(path.into())
}
