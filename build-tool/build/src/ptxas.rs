//! Runs NVIDIA's assembler, to check PTX as the driver will, or to make a cubin.

use std::collections::BTreeMap;
use std::process::{Command, ExitStatus, Output};

use camino::{Utf8Path, Utf8PathBuf};
use zigkernel_ptx::{Arch, Listing};

use crate::config::Config;
use crate::jobs;
use crate::module::KernelModule;
use crate::session::Session;
use zigkernel_compiler::diagnostic::{Diagnostic, Error, Result, Severity};
use zigkernel_compiler::files::write_atomically;
use zigkernel_compiler::{Image, source_of};

const INPUT: &str = "kernel.ptx";
const OUTPUT: &str = "kernel.cubin";

/// The oldest GPU that ptxas 13 assembles for. It still accepts older PTX.
const OLDEST: Arch = Arch::new(7, 5);

/// The result of assembling one image with ptxas.
#[derive(Clone, Debug)]
pub struct Assembled {
    /// The Zig file.
    pub path: Utf8PathBuf,
    /// The image's architecture.
    pub arch: String,
    /// The warnings from ptxas.
    pub warnings: Vec<Diagnostic>,
    /// Each kernel's resource usage, by symbol.
    pub kernels: BTreeMap<String, Resources>,
}

/// A kernel's resource usage on a multiprocessor. All fields but the registers and the barriers are
/// in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// Registers for each thread.
    pub registers: u64,
    /// How many of a block's named barriers it uses.
    pub barriers: u64,
    /// Static shared memory, for each block.
    pub shared: u64,
    /// Local memory, for each thread.
    pub stack: u64,
    /// The bytes spilled to the stack for lack of registers.
    pub spill_stores: u64,
    /// The bytes of spills read back from the stack.
    pub spill_loads: u64,
}

/// Assembles every image. A complaint about an instruction is put at the Zig line that caused it.
pub fn assemble(
    session: &Session<'_>,
    ptxas: &Utf8Path,
    config: &Config,
    modules: &[KernelModule],
) -> Result<Vec<Assembled>> {
    let images: Vec<_> = modules
        .iter()
        .flat_map(|module| module.images.iter().map(move |image| (module, image)))
        .collect();
    let results = jobs::map(session, &images, |&(module, image)| {
        let (run, warnings) = run_on(session, ptxas, config, module, image)?;
        Ok(Assembled {
            path: module.path.clone(),
            arch: image.arch.clone(),
            warnings,
            kernels: Resources::from_report(&run.report),
        })
    });
    Error::gather(results)
}

/// The cubin for exactly the image's architecture.
pub(crate) fn machine_code(
    session: &Session<'_>,
    ptxas: &Utf8Path,
    config: &Config,
    module: &KernelModule,
    image: &Image,
) -> Result<Vec<u8>> {
    let (run, _) = run_on(session, ptxas, config, module, image)?;
    Ok(run.cubin.ok_or_else(|| {
        Diagnostic::error(format!("{ptxas} has written no cubin for {}", module.name))
    })?)
}

/// Assembles one image. Returns the run and its warnings, or else its errors.
fn run_on(
    session: &Session<'_>,
    ptxas: &Utf8Path,
    config: &Config,
    module: &KernelModule,
    image: &Image,
) -> Result<(Run, Vec<Diagnostic>)> {
    let arch = image.arch.parse().unwrap_or(OLDEST);
    // A newer architecture will do for a check, but not for a cubin.
    let wants_cubin = config.wants_cubin(&module.path);
    let run =
        Run::of(session, ptxas, &image.ptx, if wants_cubin { arch } else { arch.max(OLDEST) })?;
    match run.warnings(config, module, image) {
        Ok(warnings) => Ok((run, warnings)),
        Err(_) if wants_cubin && run.report.contains("is not defined for option 'gpu-name'") => {
            let error = Diagnostic::error(format!(
                "`cubin = true` needs machine code for {arch}, which {ptxas} does not support"
            ));
            let help = format!(
                "remove {arch} from `arch` in Cargo.toml or from ZIGKERNEL_ARCH, set ZIGKERNEL_PTXAS to a ptxas that supports it, or set `cubin = false`"
            );
            Err(error.help(help).into())
        }
        Err(error) if wants_cubin => {
            let help = format!(
                "if {ptxas} is too old for this code, set ZIGKERNEL_PTXAS to a newer one, or set `cubin = false`"
            );
            Err(Error(error.0.into_iter().map(|each| each.help(&help)).collect()))
        }
        Err(error) => Err(error),
    }
}

/// The resource usage of the kernels in each PTX text, on the GPU paired with it. A text that ptxas
/// rejects has no entries.
pub fn resources_in(
    session: &Session<'_>,
    ptxas: &Utf8Path,
    modules: &[(&str, Arch)],
) -> Result<Vec<BTreeMap<String, Resources>>> {
    Error::gather(jobs::map(session, modules, |&(ptx, device)| {
        let specific = zigkernel_ptx::parse_outline(ptx)
            .ok()
            .map(|module| module.arch)
            .filter(|arch| arch.is_specific());
        Ok(Resources::from_report(
            &Run::of(session, ptxas, ptx, specific.unwrap_or(device))?.report,
        ))
    }))
}

/// What one run of ptxas has left.
struct Run {
    status: ExitStatus,
    report: String,
    /// `None` if ptxas has failed.
    cubin: Option<Vec<u8>>,
}

impl Run {
    fn of(session: &Session<'_>, ptxas: &Utf8Path, ptx: &str, arch: Arch) -> Result<Self> {
        let (_guard, folder) = session.cache.scratch()?;
        write_atomically(&folder.join(INPUT), ptx.as_bytes())?;
        let mut command = Command::new(ptxas);
        command.current_dir(&folder).args([&format!("-arch={arch}"), "-v", INPUT, "-o", OUTPUT]);
        let Output { status, stderr, .. } = session.run(command)?;
        let cubin = std::fs::read(folder.join(OUTPUT)).ok().filter(|_| status.success());
        Ok(Self { status, report: String::from_utf8_lossy(&stderr).into_owned(), cubin })
    }

    /// Its warnings, or its errors if it has failed.
    fn warnings(
        &self,
        config: &Config,
        module: &KernelModule,
        image: &Image,
    ) -> Result<Vec<Diagnostic>> {
        let heading = format!("ptxas, on {} for {}", module.name, image.arch);
        let lines = self.report.lines();
        let mut complaints =
            Vec::from_iter(lines.filter_map(|line| complaint(line, &heading, &image.ptx, config)));
        complaints.dedup();
        if self.status.success() {
            return Ok(complaints);
        }
        if complaints.iter().all(|complaint| complaint.severity != Severity::Error) {
            complaints
                .push(Diagnostic::error(format!("{heading}: {}", self.status)).note(&self.report));
        }
        Err(Error(complaints))
    }
}

impl Resources {
    /// Reads the lines of `ptxas -v`, such as `Used 8 registers, 1024 bytes smem`.
    pub fn from_report(report: &str) -> BTreeMap<String, Self> {
        let kernel = |section: &str| {
            let (symbol, rest) = section.split_once('\'')?;
            // A function that the kernel calls has lines of the same form.
            let own = rest.split_once(&format!("Function properties for {symbol}"))?.1;
            let own = own.split("Function properties").next()?;
            let before = |unit: &str| {
                let number = own
                    .split_once(unit)
                    .and_then(|(before, _)| before.split_whitespace().next_back());
                number.and_then(|number| number.parse().ok()).unwrap_or(0)
            };
            Some((
                symbol.to_owned(),
                Self {
                    registers: before(" registers"),
                    barriers: before(" barriers"),
                    shared: before(" bytes smem"),
                    stack: before(" bytes stack frame").max(before(" bytes cumulative stack size")),
                    spill_stores: before(" bytes spill stores"),
                    spill_loads: before(" bytes spill loads"),
                },
            ))
        };
        report.split("Compiling entry function '").skip(1).filter_map(kernel).collect()
    }
}

/// Reads `ptxas kernel.ptx, line 12; error   : message`, in which the place is optional.
fn complaint(text: &str, heading: &str, ptx: &str, config: &Config) -> Option<Diagnostic> {
    let (prefix, message) = text.split_once(" : ")?;
    // ptxas reports serialising `wgmma` or ignoring `setmaxnreg` only as information, but we warn.
    let is_warning = prefix.contains("warning") || message.contains("Potential Performance Loss");
    if !is_warning && (prefix.contains("info") || message.contains("assembly aborted")) {
        return None;
    }
    let severity = if is_warning { Severity::Warning } else { Severity::Error };
    let complaint = Diagnostic::new(severity, format!("{heading}: {message}"));
    let line =
        prefix.split_once(", line ").and_then(|(_, rest)| rest.split(';').next()?.parse().ok());
    Some(match line.and_then(|line| source_of(&Listing::read(ptx), line, &config.folders())) {
        Some(location) => complaint.at(location),
        None => complaint,
    })
}
