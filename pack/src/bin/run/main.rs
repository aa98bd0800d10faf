//! The `run` program of the pack that `cargo xtask ship` makes for a GPU machine.
//!
//! It unpacks the programs beside it (`contents`), selects the checks (`plan`), runs each in its
//! own process (`schedule`, `runner`), and writes the results (`report`).

mod comparison;
mod contents;
mod device;
mod differences;
mod finding;
mod options;
mod plan;
mod process;
mod profiler;
mod replay;
mod report;
mod runner;
mod sanitizer;
mod schedule;
mod ulp;

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result, bail};

use crate::contents::Contents;
use crate::device::Device;
use crate::options::{Mode, Options};
use crate::report::Report;
use crate::runner::Runner;

fn main() -> ExitCode {
    let result = match Mode::from_arguments() {
        Mode::Checks(options) => run_checks(&options),
        Mode::Count(files) => profiler::count(&files).map(|()| ExitCode::SUCCESS),
        Mode::Describe => device::describe().map(|()| ExitCode::SUCCESS),
        Mode::Replay { files, plants } => replay::run(&files, &plants).map(|()| ExitCode::SUCCESS),
    };
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run_checks(options: &Options) -> Result<ExitCode> {
    let start = Instant::now();
    process::stop_on_signals()?;
    let program = std::env::current_exe().context("cannot find this program's own folder")?;
    let folder = program.parent().unwrap_or(Path::new("."));
    let contents = Contents::unpack(folder)?;
    let checks = plan::select(&contents.tests()?, options)?;
    if options.only_lists {
        for check in &checks {
            report::say(&check.name);
        }
        return Ok(ExitCode::SUCCESS);
    }

    let device = Device::find(&program)?;
    let path = options.report.clone().unwrap_or_else(|| folder.join("report.txt"));
    let mut report = Report::create(path, &device, &contents.commit()?, options, &checks, start)?;
    let runner = Runner { program: &program, contents: &contents, device: &device, options };
    schedule::run_all(&checks, &runner, &mut report, start)?;
    report.print_summary();
    if let Some(plant) = options.plants.iter().find(|plant| !plant.was_found()) {
        bail!("nothing was planted: no check of `instructions/` that ran has `{}`", plant.old);
    }
    Ok(if report.is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
