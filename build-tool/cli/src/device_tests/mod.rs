//! `test --device`: runs `test` blocks as kernels, on the GPU or the emulator.
//!
//! A fault on a GPU leaves its process unable to launch again. So the tests run in a worker, and the
//! ones after a fault in a new worker.

pub(crate) mod worker;

use std::fs;
use std::process::Command;

use camino::Utf8PathBuf;
use worker::{Outcome, Report, Tests};
use zigkernel_build::tool::{
    Config, Diagnostic, Image, Result, Session, TEST_KERNEL, TestOptions, Tested,
    build_device_tests,
};

use crate::terminal::count;

/// `checks` is the value of `--check`.
pub(crate) fn run(
    session: &Session<'_>,
    config: &Config,
    options: TestOptions<'_>,
    checks: Option<&str>,
) -> Result<Vec<Tested>> {
    let mut tested = Vec::new();
    for (path, images) in build_device_tests(session, config, options.filter)? {
        let not_run = |passed, output| Tested {
            path: path.clone(),
            place: "compiled for a GPU".to_owned(),
            passed,
            output,
        };
        tested.push(match images {
            Err(error) => not_run(
                false,
                error.0.iter().map(|each| each.render(Some(&config.root), false)).collect(),
            ),
            Ok(_) if options.no_run => not_run(true, String::new()),
            Ok(images) => run_file(session, path, images, options.filter, checks)?,
        });
    }
    Ok(tested)
}

fn run_file(
    session: &Session<'_>,
    path: Utf8PathBuf,
    images: Vec<Image>,
    filter: Option<&str>,
    checks: Option<&str>,
) -> Result<Tested> {
    let tests = Tests { file: path.file_name().unwrap_or_default().to_owned(), images };
    let (mut outcomes, mut output) = (Vec::new(), String::new());
    loop {
        let (report, printed) =
            run_worker(session, &tests, outcomes.len(), checks).map_err(|cause| {
                Diagnostic::error(format!("cannot run the tests of {path}")).note(cause.to_string())
            })?;
        output += &printed;
        outcomes.extend(report.outcomes);
        if let Some(fault) = report.fault {
            output += &format!("FAIL: {fault}\n");
            outcomes.push(Outcome::Failed);
            continue;
        }

        let number = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count();
        output += &match [Outcome::Passed, Outcome::Skipped, Outcome::Failed].map(number) {
            [0, 0, 0] => match filter {
                Some(filter) => format!("No test ran, since none has `{filter}` in its name."),
                None => "No test ran.".to_owned(),
            },
            [passed, 0, 0] => format!("All {} passed.", count(passed, "test")),
            [passed, skipped, failed] => {
                format!("{passed} passed; {skipped} skipped; {failed} failed.")
            }
        };
        let passed = number(Outcome::Failed) == 0;
        return Ok(Tested { path, place: format!("on {}", report.device), passed, output });
    }
}

/// Returns the worker's report, and the tests' output.
fn run_worker(
    session: &Session<'_>,
    tests: &Tests,
    first: usize,
    checks: Option<&str>,
) -> std::result::Result<(Report, String), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let report = folder.path().join("report.json");
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(worker::COMMAND).arg(first.to_string()).arg(&report);
    command.envs(checks.map(|checks| ("ZIGKERNEL_CHECK", checks)));
    let output = session.run_tests(command, &serde_json::to_vec(tests)?)?;
    let said = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        return Err(format!("{}\n{}", said.trim(), output.status).trim().into());
    }
    let mut report: Report = serde_json::from_slice(&fs::read(report)?)?;
    // The emulator describes a fault in more detail than the driver's error does.
    if let (Some(fault), Some((_, details))) =
        (&mut report.fault, said.split_once("zigkernel emulator: "))
    {
        *fault = details.replace(&format!("kernel `{TEST_KERNEL}`: "), "").trim_end().to_owned();
    }
    Ok((report, String::from_utf8_lossy(&output.stdout).into_owned()))
}
