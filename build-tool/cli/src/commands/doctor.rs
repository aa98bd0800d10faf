//! `doctor`: reports which tools were found and how to fix problems. It installs and compiles
//! nothing.

use std::io::Write;
use std::process::ExitCode;

use anstyle::AnsiColor;
use cargo_metadata::Package;
use clap::ArgMatches;
use zigkernel::__private::installed_driver;
use zigkernel_build::tool::{
    Assembler, Cache, Diagnostic, Installs, ModuleGraph, Nvidia, Prebuilt, Result, Session,
};

use super::cudarc::{Graph, Plan};
use super::programs::answer;
use crate::cargo::{Invocation, Verb};
use crate::libraries;
use crate::terminal::count;
use crate::workspace::{Workspace, has_kernels};

enum Finding {
    Good(String),
    /// Missing, but builds do not need it.
    Absent(String),
    /// Builds work, but a program may fail.
    Risky(String),
}

use Finding::{Absent, Good, Risky};

pub(super) fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let session = Session::new(Cache::of_user()?, Installs::NotAsked, &|_| {});
    let invocation = Invocation { verb: Verb::Check, matches };
    let workspace = Workspace::find(&invocation);
    let needs_zig = || workspace.as_ref().map_or(true, |found| needs_zig(found, &invocation));
    let mut findings = vec![
        ("Zig".to_owned(), zig(&session, needs_zig)),
        ("cache".to_owned(), cache(&session.cache)),
        ("GPU".to_owned(), Ok(gpu())),
        ("emulator".to_owned(), Ok(emulator())),
        ("ptxas".to_owned(), ptxas(&session)),
        ("ZLS".to_owned(), Ok(language_server(&session))),
    ];
    findings.extend(packages(workspace, &invocation, &session));

    for (subject, finding) in &findings {
        let (color, label, text) = match finding {
            Ok(Good(text)) => (AnsiColor::Green, "ok", text.clone()),
            Ok(Absent(text)) => (AnsiColor::Yellow, "absent", text.clone()),
            Ok(Risky(text)) => (AnsiColor::Yellow, "warning", text.clone()),
            Err(error) => (AnsiColor::Red, "problem", error.to_string()),
        };
        let style = color.on_default().bold();
        let text = text.trim_start_matches("error: ").trim_end().replace('\n', "\n         ");
        _ = writeln!(anstream::stdout(), "{style}{label:>8}{style:#} {subject}: {text}");
    }
    Ok(if findings.iter().all(|(_, finding)| finding.is_ok()) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// False only if there are kernels here, and all of them are vendored.
fn needs_zig(workspace: &Workspace, invocation: &Invocation<'_>) -> bool {
    let is_vendored = |package: &&Package| {
        libraries::config_of(&package.manifest_path, &[])
            .is_ok_and(|config| matches!(Prebuilt::of(&config), Prebuilt::Fresh(_)))
    };
    let mut packages = workspace.possible(invocation);
    packages.retain(|package| has_kernels(package));
    packages.is_empty() || !packages.iter().all(is_vendored)
}

fn zig(session: &Session<'_>, is_needed: impl FnOnce() -> bool) -> Result<Finding> {
    match session.zig() {
        Ok(zig) => Ok(Good(format!("{} at {}", zig.version, zig.path))),
        Err(error) if is_needed() => Err(error),
        Err(_) => Ok(Absent(
            "the kernels here are vendored, so only editing them needs it\n\
                help: `cargo zigkernel setup` installs it"
                .to_owned(),
        )),
    }
}

fn cache(cache: &Cache) -> Result<Finding> {
    let megabytes = |bytes| bytes as f64 / f64::from(1 << 20);
    let (size, limit) = (megabytes(cache.size()), megabytes(Cache::limit()?));
    Ok(Good(format!("{}, with {size:.1} of at most {limit} MB of compiled kernels", cache.root())))
}

fn gpu() -> Finding {
    match answer(
        "nvidia-smi",
        &["--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"],
    ) {
        Some(Ok(gpus)) => Good(format!("by name, compute capability and driver:\n{gpus}")),
        Some(Err(said)) => Absent(format!(
            "nvidia-smi says: {said}\nhelp: fix the driver, or set ZIGKERNEL_DEVICE=emulator"
        )),
        None if installed_driver().is_some() => {
            Absent("there is an NVIDIA driver, but no nvidia-smi to list its GPUs".to_owned())
        }
        None => Absent(
            "there is no NVIDIA driver; with the `emulator` feature, kernels run on the CPU"
                .to_owned(),
        ),
    }
}

fn emulator() -> Finding {
    let compiler = std::env::var("CC").unwrap_or("cc".to_owned());
    match which::which(compiler.split(' ').next().unwrap_or_default()) {
        _ if !cfg!(target_os = "linux") => Absent("it runs only on Linux".to_owned()),
        Ok(path) => Good(format!("it builds with {}", path.display())),
        Err(_) => {
            Absent(format!("there is no `{compiler}`\nhelp: install a C compiler, or set CC"))
        }
    }
}

fn ptxas(session: &Session<'_>) -> Result<Finding> {
    Ok(match Nvidia::find_ptxas(session)? {
        Some(path) => Good(path.into()),
        None => Absent(
            "only `check`, `inspect` and `cubin = true` use it\nhelp: `cargo zigkernel setup --nvidia` installs it".to_owned(),
        ),
    })
}

fn language_server(session: &Session<'_>) -> Finding {
    let hint = match session.zig() {
        Ok(zig) if which::which("zig").is_err() => {
            format!("\nhelp: set its `zig_exe_path` to {}", zig.path)
        }
        _ => String::new(),
    };
    match answer("zls", &["--version"]) {
        Some(Ok(version)) => Good(version + &hint),
        _ => Absent(format!(
            "not on PATH; it provides completion in editors, and some editors bundle \
                their own copy{hint}"
        )),
    }
}

fn packages(
    workspace: Result<Workspace>,
    invocation: &Invocation<'_>,
    session: &Session<'_>,
) -> Vec<(String, Result<Finding>)> {
    let none = |text: &str| vec![("package".to_owned(), Ok(Absent(text.to_owned())))];
    let workspace = match workspace {
        Ok(workspace) => workspace,
        Err(error) if error.to_string().contains("could not find `Cargo.toml`") => {
            return none("there is none here\nhelp: `cargo zigkernel new NAME` makes one");
        }
        Err(error) => return vec![("package".to_owned(), Err(error))],
    };
    let packages =
        workspace.selected(invocation).into_iter().filter(|package| has_kernels(package));
    let findings: Vec<_> = packages
        .map(|found| (format!("package {}", found.name), package(found, session)))
        .collect();
    if findings.is_empty() {
        none("it has no kernels\nhelp: `cargo zigkernel init` sets it up")
    } else {
        findings.into_iter().chain(cudarc(invocation)).collect()
    }
}

/// How cudarc will be built, and whether the driver has all that it will then call.
fn cudarc(invocation: &Invocation<'_>) -> Vec<(String, Result<Finding>)> {
    let about = |finding| ("cudarc".to_owned(), finding);
    let plan = match Graph::resolve(invocation) {
        Ok(graph) => Plan::of(&graph),
        Err(error) => {
            return vec![about(Ok(Absent(format!(
                "Cargo cannot list the dependencies: {}",
                error.0[0].message
            ))))];
        }
    };
    let gaps = plan.as_ref().ok().and_then(|plan| plan.gaps_in_driver());
    let driver = gaps.map(|text| ("driver".to_owned(), Ok(Risky(text))));
    [about(plan.map(|plan| Good(plan.description)))].into_iter().chain(driver).collect()
}

fn package(package: &Package, session: &Session<'_>) -> Result<Finding> {
    let lacks = |what: &str, help: &str| {
        Err(Diagnostic::error(format!("it has no {what}")).help(help).into())
    };
    for name in ["zigkernel", "zigkernel-build"] {
        if !package.dependencies.iter().any(|dependency| dependency.name == name) {
            return lacks(&format!("dependency on `{name}`"), "`cargo zigkernel init` adds it");
        }
    }
    let script = package.targets.iter().find(|target| target.is_custom_build());
    if !script
        .and_then(|script| std::fs::read_to_string(&script.src_path).ok())
        .is_some_and(|text| text.contains("zigkernel_build"))
    {
        return lacks(
            "build script that builds the kernels",
            "call `zigkernel_build::build()` in the `main` of build.rs",
        );
    }
    let config = libraries::config_of(&package.manifest_path, &[])?;
    let is_vendored = match Prebuilt::of(&config) {
        Prebuilt::Stale(stale) => return Err(stale.into()),
        Prebuilt::Fresh(_) => true,
        Prebuilt::Absent | Prebuilt::Overridden(_) => false,
    };
    let kernels = ModuleGraph::of(&session.cache, &config)?.kernels;
    if !is_vendored
        && kernels.iter().any(|file| config.wants_cubin(file))
        && let Some(warning) = unusable_cubins(&Assembler::find(session)?)
    {
        return Ok(Risky(warning));
    }
    match kernels.len() {
        0 if config.offers.is_empty() => {
            lacks("kernel file", &format!("put one in {}", config.kernels))
        }
        files => Ok(Good(format!("{} in {}", count(files, "kernel file"), config.kernels))),
    }
}

/// A driver loads no machine code from a later major version of CUDA.
fn unusable_cubins(assembler: &Assembler) -> Option<String> {
    let (driver, ptxas) = (installed_driver()?.release / 1000, assembler.cuda);
    (driver < ptxas).then(|| {
        format!(
            "its cubins are for CUDA {ptxas}, so this driver of CUDA {driver} will compile the PTX instead\n\
             help: update the driver, or set ZIGKERNEL_PTXAS to a ptxas of CUDA {driver}"
        )
    })
}
