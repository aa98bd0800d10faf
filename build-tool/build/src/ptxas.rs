//! Has NVIDIA's assembler check PTX, as the driver will when it loads it.

use std::process::Command;

use camino::Utf8Path;
use zigkernel_ptx::Arch;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Error, Location, Result, Severity};
use crate::files::{normalize, write_atomically};
use crate::jobs;
use crate::package::KernelModule;
use crate::session::Session;

const INPUT: &str = "kernel.ptx";

/// The oldest GPU that ptxas 13 assembles for. It takes older PTX all the same.
const OLDEST: Arch = Arch::new(7, 5);

/// Assembles every image, and gives the warnings. A complaint about an instruction is put at the Zig
/// line that caused it.
pub fn assemble(
    session: &Session<'_>,
    ptxas: &Utf8Path,
    config: &Config,
    modules: &[KernelModule],
) -> Result<Vec<Diagnostic>> {
    let images: Vec<_> = modules
        .iter()
        .flat_map(|module| module.images.iter().map(move |image| (module, image)))
        .collect();
    let results = jobs::map(session, &images, |&(module, image)| {
        let (_guard, folder) = session.cache.scratch()?;
        write_atomically(&folder.join(INPUT), image.ptx.as_bytes())?;
        let arch = image.arch.parse().unwrap_or(OLDEST).max(OLDEST);
        let mut command = Command::new(ptxas);
        command.current_dir(&folder).args([&format!("-arch={arch}"), INPUT, "-o", "kernel.cubin"]);
        let output = session.run(command)?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let heading = format!("ptxas, on {} for {}", module.name, image.arch);
        let mut complaints: Vec<_> = stderr
            .lines()
            .filter_map(|line| complaint(line, &heading, &image.ptx, config))
            .collect();
        if output.status.success() {
            return Ok(complaints);
        }
        if complaints.iter().all(|complaint| complaint.severity != Severity::Error) {
            complaints
                .push(Diagnostic::error(format!("{heading}: {}", output.status)).note(stderr));
        }
        Err(Error(complaints))
    });
    Ok(Error::gather(results)?.concat())
}

/// Reads `ptxas kernel.ptx, line 12; error   : message`, in which the place is optional.
fn complaint(text: &str, heading: &str, ptx: &str, config: &Config) -> Option<Diagnostic> {
    let (prefix, message) =
        text.split_once(" : ").filter(|(_, message)| !message.contains("assembly aborted"))?;
    let severity = if prefix.contains("warning") { Severity::Warning } else { Severity::Error };
    let complaint = Diagnostic::new(severity, format!("{heading}: {message}"));
    let line =
        prefix.split_once(", line ").and_then(|(_, rest)| rest.split(';').next()?.parse().ok());
    Some(match line.and_then(|line| source_of(ptx, line, config)) {
        Some(location) => complaint.at(location),
        None => complaint,
    })
}

/// Follows the last `.loc` before a statement of the PTX.
fn source_of(ptx: &str, line: usize, config: &Config) -> Option<Location> {
    ptx.lines().nth(line.checked_sub(1)?).filter(|text| text.contains(';'))?;
    let locations = ptx.lines().take(line).filter_map(|text| {
        let mut numbers = text
            .trim()
            .strip_prefix(".loc")?
            .split([' ', '\t', ','])
            .filter_map(|word| word.parse().ok());
        Some((numbers.next()?, numbers.next()?, numbers.next()?))
    });
    let (file, line, column): (usize, _, _) = locations.filter(|&(_, line, _)| line > 0).last()?;
    let path = normalize(
        &config.root.join(zigkernel_ptx::parse_outline(ptx).ok()?.files.get(&(file as u32))?),
    );
    Some(Location::at(&path, &std::fs::read(&path).ok()?, line, column))
}
