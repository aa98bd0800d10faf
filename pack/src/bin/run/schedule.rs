//! Runs the checks stage by stage, each stage within its share of the time.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::finding::{Finding, Status};
use crate::plan::{Action, Check, Stage};
use crate::process::Deadline;
use crate::report::Report;
use crate::runner::Runner;
use crate::{comparison, profiler, sanitizer};

/// Leaves time to stop the last checks and clean up, so that a run ends within 8 minutes.
const TIME_ON_A_CARD: Duration = Duration::from_secs(460);

/// A stage's percentage of the time, so that a hanging kernel cannot starve the later stages. Time
/// that a stage does not use goes to the stages after it.
fn share(stage: Stage) -> u32 {
    match stage {
        Stage::Examples => 10,
        Stage::Instructions => 22,
        Stage::Reload => 4,
        Stage::Conformance => 25,
        Stage::Benchmark => 21,
        Stage::Profiler => 6,
        Stage::Sanitizer => 12,
    }
}

pub(crate) fn run_all(
    checks: &[Check],
    runner: &Runner<'_>,
    report: &mut Report<'_>,
    start: Instant,
) -> Result<()> {
    let by_default = (!runner.device.is_emulated).then_some(TIME_ON_A_CARD);
    let end = runner.options.time_limit.or(by_default).map(|limit| start + limit);
    let stages: Vec<_> = checks.chunk_by(|a, b| a.stage == b.stage).collect();
    for (index, stage) in stages.iter().enumerate() {
        let shares_left: u32 = stages[index..].iter().map(|checks| share(checks[0].stage)).sum();
        let now = Instant::now();
        let own_part = |end: Instant| (end - now) * share(stage[0].stage) / shares_left;
        let deadline = Deadline(end.map(|end| now + own_part(end)));
        run_together(&Vec::from_iter(*stage), runner, report, deadline)?;
    }

    // Spend any remaining time on the unfinished checks. A check that was stopped may hang again,
    // so those come last.
    let mut left =
        Vec::from_iter(checks.iter().filter(|check| report.status(check).is_unfinished()));
    left.sort_by_key(|check| report.status(check) == Status::Stopped);
    run_together(&left, runner, report, Deadline(end))
}

fn run_together(
    checks: &[&Check],
    runner: &Runner<'_>,
    report: &mut Report<'_>,
    deadline: Deadline,
) -> Result<()> {
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, findings) = mpsc::channel();
        for _ in 0..runner.options.jobs.min(checks.len()) {
            let sender = sender.clone();
            scope.spawn(move || {
                while let Some(check) = checks.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let start = Instant::now();
                    let finding = run_check(check, runner, deadline);
                    if sender.send((check, finding, start.elapsed())).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        findings.into_iter().try_for_each(|(check, finding, time)| report.add(check, finding, time))
    })
}

/// Runs one check. An error fails only that check, not the run.
fn run_check(check: &Check, runner: &Runner<'_>, deadline: Deadline) -> Finding {
    if let Some(reason) = deadline.reason_to_stop() {
        return Finding::new(Status::NotRun, reason);
    }
    let result = match &check.action {
        Action::Test(test) => runner.test(test, deadline),
        Action::Compare(test) => comparison::run(runner, test, deadline),
        Action::Sanitize(test, tool) => sanitizer::run(runner, test, tool, deadline),
        Action::Profile(test) => profiler::run(runner, test, deadline),
        Action::Benchmark => runner.benchmark(deadline),
    };
    result.unwrap_or_else(|error| Finding::of_error(&error))
}
