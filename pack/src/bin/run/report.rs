//! The report. It is rewritten after each check, so that even a killed run leaves one.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::device::Device;
use crate::finding::{Finding, Status};
use crate::options::Options;
use crate::plan::Check;

pub(crate) struct Report<'a> {
    path: PathBuf,
    /// The file for the details that are too long for the report, once there are some.
    appendix: Option<File>,
    heading: String,
    /// What the device is called in a sentence.
    place: &'static str,
    checks: &'a [Check],
    entries: BTreeMap<String, Entry>,
    start: Instant,
}

struct Entry {
    status: Status,
    time: Duration,
    line: String,
    details: String,
}

impl<'a> Report<'a> {
    pub(crate) fn create(
        path: PathBuf,
        device: &Device,
        commit: &str,
        options: &Options,
        checks: &'a [Check],
        start: Instant,
    ) -> Result<Self> {
        let mut heading = format!("zigkernel at {commit}\nDevice: {}\n", device.description);
        if device.is_emulated {
            heading +=
                "NO GPU WAS USED: the emulator took its place, so this says nothing of a card.\n";
        }
        if options.is_quick || !options.filters.is_empty() {
            let quick = options.is_quick.then(|| "--quick".to_owned());
            let choice = Vec::from_iter(quick.into_iter().chain(options.filters.clone()));
            writeln!(heading, "Only some checks were chosen: {}", choice.join(" "))?;
        }
        for plant in &options.plants {
            writeln!(heading, "PLANTED in the replayed PTX: {plant}")?;
        }
        say(&heading);

        let place = if device.is_emulated { "the emulator" } else { "the card" };
        let entries = BTreeMap::new();
        let report = Self { path, appendix: None, heading, place, checks, entries, start };
        report.write()?;
        // Delete an earlier run's appendix, which would be mistaken for this run's.
        _ = fs::remove_file(report.appendix_path());
        Ok(report)
    }

    pub(crate) fn add(&mut self, check: &Check, finding: Finding, time: Duration) -> Result<()> {
        let Finding { status, summary, details } = finding;
        // A retry that got no further would only hide what the first attempt found.
        let is_no_further = |first: &Entry| status == Status::NotRun || time <= first.time;
        if status.is_unfinished() && self.entry(check).is_some_and(is_no_further) {
            return Ok(());
        }
        let summary = if summary.is_empty() { summary } else { format!(": {summary}") };
        let line = format!("{status:<8}{:>6.1} s  {}{summary}", time.as_secs_f32(), check.name);
        say(&line);

        let mut short = details.short.trim().to_owned();
        if details.full != details.short {
            let path = self.appendix_path();
            self.append(&check.name, &details.full)
                .with_context(|| format!("cannot write {}", path.display()))?;
            let name = path.file_name().unwrap_or_default().display();
            write!(short, "\n// That is a sample. {name} has all of it.")?;
        }
        self.entries.insert(check.name.clone(), Entry { status, time, line, details: short });
        self.write()
    }

    fn appendix_path(&self) -> PathBuf {
        self.path.with_extension("all.txt")
    }

    fn append(&mut self, name: &str, text: &str) -> io::Result<()> {
        let file = match self.appendix.take() {
            Some(file) => file,
            None => File::create(self.appendix_path())?,
        };
        writeln!(self.appendix.insert(file), "== {name}\n{text}")
    }

    fn write(&self) -> Result<()> {
        let done = self.checks.iter().filter_map(|check| Some((check, self.entry(check)?)));
        let mut text = format!("{}{}\n\n", self.heading, self.summary());
        for (_, entry) in done.clone() {
            writeln!(text, "{}", entry.line)?;
        }
        for (check, entry) in done.filter(|(_, entry)| !entry.details.is_empty()) {
            write!(text, "\n== {}\n{}\n", check.name, entry.details)?;
        }
        fs::write(&self.path, text).with_context(|| {
            format!("cannot write {} (`--report` names another file)", self.path.display())
        })
    }

    fn entry(&self, check: &Check) -> Option<&Entry> {
        self.entries.get(&check.name)
    }

    pub(crate) fn status(&self, check: &Check) -> Status {
        self.entry(check).map_or(Status::NotRun, |entry| entry.status)
    }

    fn count(&self, status: Status) -> usize {
        self.checks.iter().filter(|check| self.status(check) == status).count()
    }

    fn summary(&self) -> String {
        let [passed, failed, skipped, stopped, not_run] =
            [Status::Passed, Status::Failed, Status::Skipped, Status::Stopped, Status::NotRun]
                .map(|status| self.count(status));
        let (place, seconds) = (self.place, self.start.elapsed().as_secs());
        format!(
            "{passed} passed, {failed} failed, {skipped} skipped, {stopped} stopped and {not_run} not run, \
             in {seconds} s on {place}"
        )
    }

    pub(crate) fn print_summary(&self) {
        say(&format!("\n{}\nThe report is {}", self.summary(), self.path.display()));
    }

    pub(crate) fn is_success(&self) -> bool {
        self.count(Status::Passed) + self.count(Status::Skipped) == self.checks.len()
    }
}

/// Prints a line and ignores errors, so that the run continues if its terminal has closed.
pub(crate) fn say(text: &str) {
    _ = writeln!(io::stdout(), "{text}");
}
