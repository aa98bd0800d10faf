//! Replays launches under Nsight Compute, and compares its counts with the emulator's.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use zigkernel_pack::{Capture, load};

use crate::finding::{Details, Finding, Status};
use crate::plan::TestName;
use crate::process::{self, Deadline};
use crate::runner::Runner;

/// Each of our counters, with the metric that it must equal.
const METRICS: [(&str, &str); 8] = [
    ("global_load_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"),
    ("global_load_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"),
    ("global_store_requests", "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"),
    ("global_store_sectors", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"),
    ("shared_load_wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum"),
    ("shared_store_wavefronts", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum"),
    ("shared_load_bank_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum"),
    ("shared_store_bank_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum"),
];

pub(crate) fn run(runner: &Runner<'_>, test: &TestName, deadline: Deadline) -> Result<Finding> {
    let Some(ncu) =
        ["ncu", "/usr/local/cuda/bin/ncu"].into_iter().find_map(|place| which::which(place).ok())
    else {
        return Ok(Finding::new(Status::Skipped, "there is no ncu on PATH"));
    };
    let captures = runner.capture(test, deadline)?;
    let mut command = runner.command(runner.program);
    command.env("ZIGKERNEL_DEVICE", "emulator").arg("--count").args(&captures.files);
    let ours = rows_in(&process::run(command, deadline)?.successfully()?)?;

    let mut command = runner.command(&ncu);
    // Leave the GPU's clocks alone, since no count depends on them.
    command.args(["--csv", "--page=raw", "--print-units=base", "--clock-control=none"]);
    command.arg(format!("--metrics={}", METRICS.map(|(_, metric)| metric).join(",")));
    command.arg(runner.program).arg("--replay").args(&captures.files);
    let output = process::run(command, deadline)?.output;
    if output.contains("ERR_NVGPUCTRPERM") {
        return Ok(Finding::new(Status::Skipped, "this user may not read the card's counters"));
    }
    let theirs = rows_in(&output)?;
    ensure!(
        !ours.is_empty() && ours.len() == theirs.len(),
        "expected {} launches in ncu's output:\n{output}",
        ours.len()
    );

    let (mut lines, mut differing) = (String::new(), 0);
    for ((file, ours), theirs) in
        captures.files.iter().zip(&ours).zip(theirs).filter(|((_, ours), theirs)| *ours != theirs)
    {
        differing += 1;
        writeln!(lines, "{:?}", load::<Capture>(file)?.label)?;
        for (((name, _), ours), theirs) in
            METRICS.iter().zip(ours).zip(theirs).filter(|((_, ours), theirs)| *ours != theirs)
        {
            writeln!(lines, "    {name}: ncu {theirs}, emulator {ours}")?;
        }
    }
    let status = if differing == 0 { Status::Passed } else { Status::Failed };
    let summary = format!("launches {}, differing from ncu {differing}", ours.len());
    Ok(Finding { status, summary, details: Details::whole(&lines) })
}

/// The `--count` child process: profiles captured launches on the emulator, and prints a table in
/// ncu's CSV format.
pub(crate) fn count(files: &[PathBuf]) -> Result<()> {
    let context = zigkernel::context(0)?;
    println!("\"ID\",\"{}\"", METRICS.map(|(_, metric)| metric).join("\",\""));
    for (index, file) in files.iter().enumerate() {
        let launch = load::<Capture>(file)?.launch;
        let module = launch.load(&context)?;
        // SAFETY: a test gave the kernel these arguments, and this process has nothing else to
        // lose.
        let counts =
            zigkernel::profile(&context, || anyhow::Ok(unsafe { launch.run(&context, &module) }))?
                .total()
                .named();
        let values = METRICS.iter().filter_map(|(name, _)| {
            Some(counts.iter().find(|(own, _)| own == name)?.1.to_string())
        });
        println!("\"{index}\",\"{}\"", Vec::from_iter(values).join("\",\""));
    }
    Ok(())
}

/// Parses ncu's CSV into each launch's metric values. Every cell is quoted, and the row of units
/// has an empty ID.
fn rows_in(output: &str) -> Result<Vec<Vec<u64>>> {
    let quoted =
        output.lines().filter_map(|line| line.trim_end().strip_prefix('"')?.strip_suffix('"'));
    let mut rows = quoted.map(|line| Vec::from_iter(line.split("\",\"")));
    let titles = rows.next().with_context(|| format!("there is no table in:\n{output}"))?;
    let value = |row: &[&str], metric| {
        row.get(titles.iter().position(|&title| title == metric)?)?.replace(',', "").parse().ok()
    };
    let values = |row: Vec<&str>| {
        METRICS
            .iter()
            .map(|&(_, metric)| {
                value(&row, metric).with_context(|| format!("{metric} is not in:\n{output}"))
            })
            .collect()
    };
    rows.filter(|row| !row[0].is_empty()).map(values).collect()
}
