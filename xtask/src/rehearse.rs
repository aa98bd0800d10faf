//! Runs the pack on the emulator, since GPU time is too scarce to spend on finding out that the
//! pack is broken.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Cmd, Shell};

use crate::expect::{exits, mentions};
use crate::ship;

pub(crate) fn run(shell: &Shell) -> Result<()> {
    let folder = tempfile::tempdir()?;
    ship::run(folder.path())?;
    let pack = Pack { shell, folder: folder.path() };
    everything_passes(&pack)?;
    planted_differences_are_reported(&pack)?;
    it_goes_on_after_a_fault(&pack)?;
    it_ends_in_time(&pack)?;
    the_sanitizer_is_compared(&pack)?;
    the_profiler_is_compared(&pack)?;
    choices_are_checked(&pack)
}

struct Pack<'a> {
    shell: &'a Shell,
    folder: &'a Path,
}

impl Pack<'_> {
    /// Returns a command for the pack's `run`, with no home, no compiler on `PATH` and no cache.
    /// `arguments` is split at spaces.
    fn command(&self, arguments: &str) -> Cmd<'_> {
        let run = self.shell.cmd(self.folder.join("run")).args(arguments.split_whitespace());
        let bare = [("PATH", "/nowhere"), ("ZIGKERNEL_CACHE", "/dev/null")];
        run.env_clear().envs(bare).env("ZIGKERNEL_DEVICE", "emulator")
    }

    fn read(&self, file: &str) -> Result<String> {
        Ok(self.shell.read_file(self.folder.join(file))?)
    }

    /// Runs the command, which must exit with `code`, and returns the report.
    fn report(&self, code: i32, command: Cmd<'_>) -> Result<String> {
        let ran = exits(code, command);
        let report = self.read("report.txt");
        if ran.is_err() {
            eprintln!("{}", report.as_deref().unwrap_or_default());
        }
        ran.and(report)
    }
}

fn everything_passes(pack: &Pack<'_>) -> Result<()> {
    let report = pack.report(0, pack.command(""))?;
    eprintln!("{}", Vec::from_iter(report.lines().take(4)).join("\n"));
    mentions(&report, &["zigkernel emulator, sm_90", "NO GPU WAS USED", " 0 failed"])?;
    for stage in ["examples/", "instructions/", "reload/", "conformance/", "benchmark"] {
        let passed = |line: &str| line.starts_with("ok") && line.contains(&format!("s  {stage}"));
        ensure!(report.lines().any(passed), "nothing of `{stage}` has passed:\n{report}");
    }
    ensure!(report.len() < 64 << 10, "the report has {} bytes", report.len());
    Ok(())
}

fn planted_differences_are_reported(pack: &Pack<'_>) -> Result<()> {
    // Simulate a GPU that rounds sums towards zero. Doubling the largest `f32` then does not
    // overflow.
    let rounding = "single_precision --plant add.rn.f32=add.rz.f32 --quick";
    let report = pack.report(1, pack.command(rounding))?;
    mentions(&report, &["PLANTED", "differing launches 1\n", "\"add.rn.f32 %r0, %r1, %r2\""])?;
    let largest_twice = "(&[0x7f7fffff, 0x7f7fffff], 0x7f7fffff), // emulator 0x7f800000\n";
    mentions(&pack.read("report.all.txt")?, &[largest_twice])?;

    // This instruction is approximate, so the check passes. 1/3 rounded to nearest is 0x3eaaaaab.
    let approximation = "instructions/emulator::approx --plant rcp.approx.f32=rcp.rz.f32";
    let report = pack.report(0, pack.command(approximation))?;
    mentions(&report, &["largest error 1 ULP", "by at most 1 ULP", "\"rcp.approx.f32 %r0, %r1\""])?;
    let third = "(&[0x40400000], 0x3eaaaaaa), // emulator 0x3eaaaaab, 1 ULP\n";
    mentions(&pack.read("report.all.txt")?, &[third])
}

fn it_goes_on_after_a_fault(pack: &Pack<'_>) -> Result<()> {
    let plants = ["--plant=popc.b32=trap; popc.b32", "--plant=prmt.b32 =prmt.b32.f4e "];
    let command = pack.command("instructions/emulator::bits::counts reload/").args(plants);
    let report = pack.report(1, command)?;
    let fault = "\"popc.b32 %r0, %r1\" fails only on the device";
    mentions(&report, &[fault, "table.add_known(\"prmt.b32 ", "1 passed, 1 failed"])
}

fn it_ends_in_time(pack: &Pack<'_>) -> Result<()> {
    let hang = "--plant=popc.b32=again: bra again; popc.b32";
    let command = pack.command("instructions/emulator::bits --jobs 1 --seconds 10").arg(hang);
    let endless = command.env("ZIGKERNEL_EMULATOR_STEPS", u64::MAX.to_string());
    mentions(
        &pack.report(1, endless)?,
        &[
            "\"popc.b32 %r0, %r1\" did not end",
            "its time ran out",
            "0 failed",
            "1 stopped",
            "NOT RUN",
        ],
    )
}

/// The mock sanitizer reports a race in every launch, and nothing else.
fn the_sanitizer_is_compared(pack: &Pack<'_>) -> Result<()> {
    let mocks = pack.shell.current_dir().join("tests/mock-drivers");
    let report = pack.report(1, pack.command("sanitizer/").env("PATH", mocks))?;
    mentions(
        &report,
        &[
            "both find a bug in \"missingBarrier",
            "ONLY THE SANITIZER finds a bug in \"missingBarrier",
            "only the emulator finds a bug in \"unclearedTile",
            "neither finds a bug in \"unclearedTile",
            "emulator: kernel `missingBarrier`: data race",
            "racecheck: Error: Race reported",
        ],
    )?;
    ensure!(!report.contains("NO VERDICT"), "{report}");
    Ok(())
}

/// The mock ncu reports the same counts for every launch. They are right for two launches.
fn the_profiler_is_compared(pack: &Pack<'_>) -> Result<()> {
    let mocks = pack.shell.current_dir().join("tests/mock-drivers");
    let report = pack.report(1, pack.command("profiler/").env("PATH", mocks))?;
    mentions(
        &report,
        &["launches 39, differing from ncu 37", "shared_load_bank_conflicts: ncu 0, emulator 31"],
    )
}

fn choices_are_checked(pack: &Pack<'_>) -> Result<()> {
    let all = exits(0, pack.command("--list"))?.lines().count();
    let quick = exits(0, pack.command("--list --quick"))?.lines().count();
    ensure!((1..all / 3).contains(&quick), "{quick} of {all} checks are quick");
    let unplanted = pack.command("instructions/emulator::bits::packing --plant nonsense=x");
    mentions(&exits(2, unplanted)?, &["nothing was planted", "`nonsense`"])?;
    mentions(&exits(2, pack.command("nonsense"))?, &["no check has `nonsense`", "--list"])
}
