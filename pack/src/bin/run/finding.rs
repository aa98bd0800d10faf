//! The result of one check.

use std::fmt;

use crate::process::Stopped;

/// The most bytes of a program's output to include in the short report.
const SHORT_OUTPUT: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Passed,
    Failed,
    /// The check does not apply to this machine.
    Skipped,
    /// The check had found nothing wrong when its time ran out, or the run was interrupted.
    Stopped,
    NotRun,
}

impl Status {
    /// Whether the check might finish if given more time.
    pub(crate) fn is_unfinished(self) -> bool {
        matches!(self, Self::Stopped | Self::NotRun)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "ok",
            Self::Failed => "FAILED",
            Self::Skipped => "skipped",
            Self::Stopped => "STOPPED",
            Self::NotRun => "NOT RUN",
        })
    }
}

pub(crate) struct Finding {
    pub(crate) status: Status,
    /// The end of the check's line in the report.
    pub(crate) summary: String,
    pub(crate) details: Details,
}

/// Text for the report, in an abridged and a full form.
#[derive(Default)]
pub(crate) struct Details {
    pub(crate) short: String,
    pub(crate) full: String,
}

impl Finding {
    pub(crate) fn new(status: Status, summary: impl Into<String>) -> Self {
        Self { status, summary: summary.into(), details: Details::default() }
    }

    pub(crate) fn of_error(error: &anyhow::Error) -> Self {
        let (status, summary) = match error.downcast_ref() {
            Some(Stopped(reason)) => (Status::Stopped, *reason),
            None => (Status::Failed, ""),
        };
        Self { details: Details::of_output(&format!("{error:#}")), ..Self::new(status, summary) }
    }
}

impl Details {
    pub(crate) fn whole(text: &str) -> Self {
        Self { short: text.to_owned(), full: text.to_owned() }
    }

    /// If the output is long, the short form keeps only its start and end.
    fn of_output(output: &str) -> Self {
        let output = output.trim();
        if output.len() <= SHORT_OUTPUT {
            return Self::whole(output);
        }
        let head = &output[..output.floor_char_boundary(SHORT_OUTPUT / 2)];
        let tail = &output[output.ceil_char_boundary(output.len() - SHORT_OUTPUT / 2)..];
        Self { short: format!("{head}\n[...]\n{tail}"), full: output.to_owned() }
    }

    pub(crate) fn append(&mut self, other: &Self) {
        self.short += &other.short;
        self.full += &other.full;
    }
}

#[test]
fn a_long_output_keeps_its_ends() {
    let output = format!("first {} last", "é".repeat(5000));
    let Details { short, full } = Details::of_output(&output);
    assert!(short.starts_with("first") && short.ends_with("last") && short.len() < 1600);
    assert_eq!(full, output);
}
