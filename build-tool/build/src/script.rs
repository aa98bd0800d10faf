//! The build as a Cargo build script.

use std::fs;
use std::time::{Duration, SystemTime};

use camino::{Utf8Path, Utf8PathBuf};

use crate::cache::Cache;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{variable, write_if_changed};
use crate::package::{KernelModule, build_package, warnings};
use crate::session::{Event, Installs, Session};
use crate::{bindings, toolchain};

const BINDINGS: &str = "kernels.rs";

pub(crate) fn run() -> Result<()> {
    let out = cargo_path("OUT_DIR")?.join("zigkernel");
    // What an earlier build left must not outlive a failure.
    build(&out).inspect_err(|_| _ = fs::remove_dir_all(&out))
}

fn build(out: &Utf8Path) -> Result<()> {
    // A trigger that is newer than Cargo's start of this script would make it run again.
    let before_start = SystemTime::now() - Duration::from_secs(5);
    let manifest = cargo_path("CARGO_MANIFEST_DIR")?.join("Cargo.toml");
    let config = Config::read(&manifest)?;

    let cache = Cache::of_user_or(&out.with_file_name("zigkernel-cache"))?;
    let mut session = Session::new(cache, installs(), &show);
    session.jobs = variable("NUM_JOBS").and_then(|jobs| jobs.parse().ok()).unwrap_or(1);
    // SAFETY: Cargo has passed these descriptors to this process, and nothing here closes them.
    session.jobserver = unsafe { jobserver::Client::from_env_ext(true) }.client.ok();

    let built = build_package(&session, &config);
    let modules = built.modules?;
    write(out, &modules)?;
    for warning in warnings(&modules) {
        let text = warning.render(Some(&config.root), false);
        text.trim_end().lines().for_each(|line| println!("cargo::warning={line}"));
    }

    let zig = session.zig()?;
    let trigger = session.cache.update_trigger(&config.root, &built.inputs, before_start);
    // Naming a file that is not there would make every build run the script.
    let found = built.inputs.iter().filter(|input| input.content.is_some());
    let outside = found.map(|input| &input.path).filter(|path| !path.starts_with(&config.kernels));
    // Our own Zig never changes, and may be newer than this run of the script.
    let foreign_zig = (!zig.is_own).then_some(&zig.path);
    for path in
        [&manifest, &config.kernels].into_iter().chain(outside).chain(foreign_zig).chain(&trigger)
    {
        directive("rerun-if-changed=", path)?;
    }
    let devices = crate::config::native::was_asked().then_some("CUDA_VISIBLE_DEVICES");
    for name in [toolchain::ZIG_VARIABLE, crate::config::ARCH_VARIABLE].into_iter().chain(devices) {
        println!("cargo::rerun-if-env-changed={name}");
    }
    directive("rustc-env=ZIGKERNEL_BINDINGS=", &out.join(BINDINGS))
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

fn write(out: &Utf8Path, modules: &[KernelModule]) -> Result<()> {
    let mut files = vec![(BINDINGS.to_owned(), bindings::generate(modules)?)];
    for module in modules {
        files.push((module.id_file(), module.id()));
        files.extend(
            module.images.iter().map(|image| (module.image_file(image), image.ptx.clone())),
        );
    }
    for entry in out.read_dir_utf8().into_iter().flatten().flatten() {
        if !files.iter().any(|(name, _)| name == entry.file_name()) {
            _ = fs::remove_file(entry.path());
        }
    }
    files.iter().try_for_each(|(name, text)| write_if_changed(&out.join(name), text.as_bytes()))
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
    crate::files::utf8(path.into())
}
