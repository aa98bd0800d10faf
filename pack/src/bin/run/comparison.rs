//! Runs a test's launches on the emulator and on the device, and compares the results.

use std::path::PathBuf;

use anyhow::Result;
use zigkernel_pack::{Capture, Outcome, load, store};

use crate::differences::Differences;
use crate::finding::{Details, Finding, Status};
use crate::plan::TestName;
use crate::process::{self, Deadline};
use crate::replay::outcome_file;
use crate::runner::Runner;

#[derive(Default)]
struct Tally {
    kernels: usize,
    values: usize,
    /// Kernels that differ, or that fault on the device.
    differing: usize,
    /// Approximate instructions whose results differ, which the ISA allows.
    approximate: usize,
    /// The largest error among the approximate instructions.
    largest_ulp: u64,
    /// Differing results of approximate instructions where either side is NaN.
    nans: usize,
}

pub(crate) fn run(runner: &Runner<'_>, test: &TestName, deadline: Deadline) -> Result<Finding> {
    let captures = runner.capture(test, deadline)?;
    if captures.files.is_empty() {
        return Ok(Finding::new(Status::Skipped, "its results depend on the device's scheduling"));
    }
    for plant in &runner.options.plants {
        for file in captures.files.iter().take_while(|_| !plant.was_found()) {
            plant.look_in(&load::<Capture>(file)?.launch.ptx);
        }
    }
    let replayed = replay_all(runner, &captures.files, deadline);

    let (mut tally, mut details) = (Tally::default(), Details::default());
    for file in captures.files.iter().take_while(|file| outcome_file(file).exists()) {
        let (capture, on_device): (Capture, Outcome) = (load(file)?, load(&outcome_file(file))?);
        tally.kernels += 1;
        match (&capture.outcome, &on_device) {
            (Outcome::Ended(on_emulator), Outcome::Ended(on_device)) => {
                let differences = Differences::between(&capture, on_emulator, on_device);
                tally.values += differences.compared;
                if differences.is_empty() {
                    continue;
                } else if differences.is_approximate() {
                    tally.approximate += 1;
                    for error in differences.errors() {
                        match error {
                            Some(ulp) => tally.largest_ulp = tally.largest_ulp.max(ulp),
                            None => tally.nans += 1,
                        }
                    }
                } else {
                    tally.differing += 1;
                }
                details.append(&differences.details());
            }
            (Outcome::Faulted(_), Outcome::Faulted(_)) => {}
            (Outcome::Ended(_), Outcome::Faulted(fault)) => {
                tally.differing += 1;
                details.append(&fault_details(&capture, "on the device", fault));
            }
            (Outcome::Faulted(fault), Outcome::Ended(_)) => {
                tally.differing += 1;
                details.append(&fault_details(&capture, "on the emulator", fault));
            }
        }
    }

    let Tally { kernels, values, differing, approximate, largest_ulp, nans } = tally;
    let mut summary =
        format!("launches {kernels}, values {values}, differing launches {differing}");
    if approximate > 0 {
        summary += &format!(
            "; approximate instructions that differ {approximate}, \
             largest error {largest_ulp} ULP, differing NaNs {nans}"
        );
    }
    if let (Err(error), Some(file)) = (&replayed, captures.files.get(kernels)) {
        let label = load::<Capture>(file)?.label;
        summary += &format!(
            "; {label:?} did not end: {}",
            format!("{error:#}").trim_end_matches([':', ' '])
        );
    }
    let status = match &replayed {
        _ if differing > 0 => Status::Failed,
        Ok(()) => Status::Passed,
        Err(error) => Finding::of_error(error).status,
    };
    Ok(Finding { status, summary, details })
}

fn fault_details(capture: &Capture, place: &str, fault: &str) -> Details {
    let fault = fault.lines().next().unwrap_or_default();
    Details::whole(&format!("// {:?} fails only {place}: {fault}\n", capture.label))
}

/// Replays each capture and writes its outcome beside it. After a fault, a new process continues
/// with the rest.
fn replay_all(runner: &Runner<'_>, mut files: &[PathBuf], deadline: Deadline) -> Result<()> {
    while !files.is_empty() {
        let mut command = runner.command(runner.program);
        command.args(runner.options.plants.iter().map(|plant| format!("--plant={plant}")));
        command.arg("--replay").args(files);
        let finished = process::run(command, deadline)?;
        files = &files[files.iter().take_while(|file| outcome_file(file).exists()).count()..];

        if let (false, [crashed, rest @ ..]) = (finished.status.success(), files) {
            let fault = format!("{}: {}", finished.status, finished.output.trim());
            store(&outcome_file(crashed), &Outcome::Faulted(fault))?;
            files = rest;
        }
    }
    Ok(())
}
