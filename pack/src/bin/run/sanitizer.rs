//! Replays planted bugs under NVIDIA's `compute-sanitizer`, and compares its verdicts with ours.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use zigkernel_pack::{Capture, Outcome, load};

use crate::finding::{Details, Finding, Status};
use crate::plan::TestName;
use crate::process::{self, Deadline, Stopped};
use crate::replay::{NOT_LOADED, outcome_file};
use crate::runner::Runner;

/// The prefix of each line that the sanitizer prints.
const PREFIX: &str = "=========";

/// Emulator faults whose launches are not replayed, because they would hang a GPU or are not bugs.
const NOT_REPLAYED: [&str; 3] = ["deadlock", "stack overflow", "does not implement"];

const TIME_FOR_ONE_LAUNCH: Duration = Duration::from_secs(30);

/// Fails if the sanitizer finds a bug that the emulator misses. The reverse is only listed, since
/// the sanitizer looks for races only in shared memory, and for uninitialised reads only in global
/// memory.
pub(crate) fn run(
    runner: &Runner<'_>,
    test: &TestName,
    tool: &str,
    deadline: Deadline,
) -> Result<Finding> {
    static SANITIZER: OnceLock<Result<Sanitizer, String>> = OnceLock::new();
    let sanitizer = match SANITIZER.get_or_init(|| Sanitizer::find(runner, deadline)) {
        Ok(sanitizer) => sanitizer,
        Err(reason) => return Ok(Finding::new(Status::Skipped, reason)),
    };
    let captures = runner.capture(test, deadline)?;
    ensure!(!captures.files.is_empty(), "the test launches nothing");

    let [mut agreed, mut only_ours, mut only_theirs, mut undecided] = [0; 4];
    let (mut lines, mut stop) = (String::new(), String::new());
    for file in &captures.files {
        let Capture { label, outcome, .. } = load(file)?;
        let ours = match &outcome {
            Outcome::Ended(_) => None,
            Outcome::Faulted(fault) => fault.lines().next(),
        };
        if ours.is_some_and(|fault| NOT_REPLAYED.iter().any(|kind| fault.contains(kind))) {
            continue;
        }
        let theirs = sanitizer.judge(runner, tool, file, deadline);
        if let (Err(_), Some(reason)) = (&theirs, deadline.reason_to_stop()) {
            stop = format!("; {}", Stopped(reason));
            break;
        }
        let (count, comparison) = match (ours, &theirs) {
            (None, Ok(None)) => (&mut agreed, "neither finds a bug"),
            (Some(_), Ok(Some(_))) => (&mut agreed, "both find a bug"),
            (Some(_), Ok(None)) => (&mut only_ours, "only the emulator finds a bug"),
            (None, Ok(Some(_))) => (&mut only_theirs, "ONLY THE SANITIZER finds a bug"),
            (_, Err(_)) => (&mut undecided, "NO VERDICT from the sanitizer"),
        };
        *count += 1;
        writeln!(lines, "{comparison} in {label:?}")?;
        if let Some(fault) = ours {
            writeln!(lines, "    emulator: {fault}")?;
        }
        match theirs {
            Ok(None) => {}
            Ok(Some(error)) => writeln!(lines, "    {tool}: {error}")?,
            Err(error) => writeln!(lines, "    {tool}: {}", last_line(&format!("{error:#}")))?,
        }
    }

    let summary = format!(
        "{tool}: same verdict {agreed}, only the emulator {only_ours}, \
         only the sanitizer {only_theirs}, no verdict {undecided}{stop}"
    );
    let status = match only_theirs + undecided {
        0 if stop.is_empty() => Status::Passed,
        0 => Status::Stopped,
        _ => Status::Failed,
    };
    Ok(Finding { status, summary, details: Details::whole(&lines) })
}

struct Sanitizer(PathBuf);

impl Sanitizer {
    /// Finds a sanitizer and checks that it passes an empty kernel. The error says why none is
    /// usable.
    fn find(runner: &Runner<'_>, deadline: Deadline) -> Result<Self, String> {
        let places = ["compute-sanitizer", "/usr/local/cuda/bin/compute-sanitizer"];
        let path = places.into_iter().find_map(|place| which::which(place).ok());
        let sanitizer = Self(path.ok_or("there is no compute-sanitizer on PATH")?);
        let problem = match sanitizer.first_error(runner, "memcheck", "--describe", deadline) {
            Ok(None) => return Ok(sanitizer),
            Ok(Some(error)) => error,
            Err(error) => last_line(&format!("{error:#}")).to_owned(),
        };
        Err(format!("compute-sanitizer does not work here: {problem}"))
    }

    fn judge(
        &self,
        runner: &Runner<'_>,
        tool: &str,
        file: &Path,
        deadline: Deadline,
    ) -> Result<Option<String>> {
        let replay = format!("--replay={}", file.display());
        let error = self.first_error(runner, tool, &replay, deadline)?;
        if error.is_some() {
            return Ok(error);
        }
        // Each tool reports only its own kind of fault, but other faults still fail the launch.
        Ok(match load(&outcome_file(file)).context("the replay did not end")? {
            Outcome::Ended(_) => None,
            Outcome::Faulted(fault) if fault.starts_with(NOT_LOADED) => bail!(fault),
            Outcome::Faulted(fault) => Some(format!("no report, but the launch fails: {fault}")),
        })
    }

    fn first_error(
        &self,
        runner: &Runner<'_>,
        tool: &str,
        argument: &str,
        deadline: Deadline,
    ) -> Result<Option<String>> {
        let mut command = runner.command(&self.0);
        command.args(["--tool", tool, "--print-limit", "1", "--show-backtrace", "no"]);
        if tool == "memcheck" {
            // Without padding, an overrun could land in the next allocation.
            command.args(["--padding", "256", "--report-api-errors", "no"]);
        }
        command.arg(runner.program).arg(argument);
        first_error_in(&process::run(command, deadline.at_most(TIME_FOR_ONE_LAUNCH))?.output)
    }
}

/// Returns the sanitizer's first error, if any. Fails if the output has no summary, since the
/// sanitizer then checked nothing.
fn first_error_in(output: &str) -> Result<Option<String>> {
    let own = output.lines().filter_map(|line| line.strip_prefix(PREFIX)).map(str::trim);
    let lines: Vec<_> = own.filter(|line| !["", "COMPUTE-SANITIZER"].contains(line)).collect();
    let counts = lines.iter().filter_map(|line| line.split_once(" SUMMARY: "));
    let counts: Vec<_> = counts.map(|(_, count)| count).collect();
    ensure!(!counts.is_empty(), "{}", lines.first().unwrap_or(&output.trim()));
    let is_clean = counts.iter().all(|count| count.starts_with("0 "));
    Ok((!is_clean).then(|| lines[0].to_owned()))
}

fn last_line(text: &str) -> &str {
    text.lines().last().unwrap_or_default()
}

/// The sample lines follow the formats in the sanitizer's manual.
#[test]
fn the_summary_decides() {
    let read = |lines: &[&str]| {
        let own = lines.iter().map(|line| format!("{PREFIX} {line}\n"));
        let output =
            format!("{PREFIX} COMPUTE-SANITIZER\nour own line\n{}", String::from_iter(own));
        first_error_in(&output).map_err(|error| error.to_string())
    };
    assert_eq!(read(&["ERROR SUMMARY: 0 errors"]), Ok(None));
    assert_eq!(read(&["RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)"]), Ok(None));
    for (error, summary) in [
        ("Invalid __global__ write of size 4 bytes", "ERROR SUMMARY: 10 errors"),
        ("Warning: Race reported between", "RACECHECK SUMMARY: 1 hazard displayed (0 errors, 1 w"),
    ] {
        assert_eq!(read(&[error, "    at k+0x70", "", summary]), Ok(Some(error.to_owned())));
    }
    let early = "Error: Target application terminated before first instrumented API call";
    assert_eq!(read(&[early]), Err(early.to_owned()));
}
