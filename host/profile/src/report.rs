//! The report, as plain text.

use std::cmp::Reverse;
use std::fmt::{self, Display, Formatter};

use crate::figures::{count, printable};
use crate::findings::Finding;
use crate::profile::{KernelProfile, Profile};

const MOST_FINDINGS: usize = 5;
const MOST_LINES: usize = 12;

/// A longer line of source is cut.
const MOST_CHARACTERS: usize = 100;

impl Profile {
    /// Formats the findings, which open the report.
    pub fn findings_as_text(&self) -> String {
        let findings = self.findings();
        if findings.is_empty() {
            return "No findings: no line wastes more than 1% of its kernel's cost.\n".to_owned();
        }
        let shown = findings.iter().take(MOST_FINDINGS).enumerate();
        let mut parts =
            Vec::from_iter(shown.map(|(index, finding)| format!("{}. {finding}", index + 1)));
        if let Some(more @ 1..) = findings.len().checked_sub(MOST_FINDINGS) {
            parts.push(format!("`--html` shows {} too.\n", count(more as u64, "lesser finding")));
        }
        parts.join("\n")
    }
}

impl Display for Profile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.findings_as_text())?;
        for kernel in self.by_cost() {
            write!(f, "\n{kernel}")?;
        }
        writeln!(
            f,
            "\nThese are counts from the emulator, and not times. They leave out caches, latency and what ptxas changes."
        )
    }
}

impl Display for Finding<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { kernel, place, problem, figure, ideal, .. } = self;
        writeln!(f, "{}: {} in `{}`", printable(&place.to_string()), problem.title(), kernel.name)?;
        if !kernel.source_at(place).is_empty() {
            writeln!(f, "       {}", excerpt(kernel.source_at(place)))?;
        }
        writeln!(
            f,
            "   {figure}; the ideal is {ideal}.\n   {}",
            problem.advice().replace(". ", ".\n   ")
        )
    }
}

impl Display for KernelProfile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "`{}`: {}", self.name, self.describe_launches())?;
        for (label, text) in self.summary() {
            writeln!(f, "  {label:<15}{text}")?;
        }
        writeln!(f)?;
        self.write_lines(f)
    }
}

impl KernelProfile {
    fn write_lines(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::from_iter(&self.lines);
        lines.sort_by_key(|(_, counts)| Reverse(counts.cost()));
        lines.truncate(MOST_LINES);
        lines.sort_by_key(|&(place, _)| place);

        let columns = self.columns();
        let titles = columns.iter().map(|column| column.title.to_owned());
        let mut rows =
            vec![(Vec::from_iter(["Line".to_owned()].into_iter().chain(titles)), String::new())];
        for (place, counts) in lines {
            let cells = columns.iter().map(|column| column.cell(counts));
            rows.push((
                [printable(&place.to_string())].into_iter().chain(cells).collect(),
                excerpt(self.source_at(place)),
            ));
        }
        let width = |index: usize| {
            rows.iter().map(|(cells, _)| cells[index].chars().count()).max().unwrap_or(0)
        };
        for (cells, source) in &rows {
            let mut text = format!("  {:<1$}", cells[0], width(0));
            for (index, cell) in cells.iter().enumerate().skip(1) {
                text += &format!("  {cell:>0$}", width(index));
            }
            writeln!(f, "{}", format!("{text}  {source}").trim_end())?;
        }
        match self.lines.len().saturating_sub(MOST_LINES) {
            0 => Ok(()),
            more => writeln!(f, "  `--html` shows {} too.", count(more as u64, "cheaper line")),
        }
    }
}

fn excerpt(source: &str) -> String {
    match source.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => printable(&source[..end]) + "…",
        None => printable(source),
    }
}
