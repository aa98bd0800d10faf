//! A profile as one page, which has no script and loads nothing.

use std::borrow::Cow;
use std::fmt::{self, Write};

use zigkernel_profile::{Column, Finding, KernelProfile, Place, Profile};

use super::roofline::{Card, Point};

/// How many lines of context are shown around a line that has counts.
const CONTEXT: u32 = 4;

fn escaped(text: &str) -> Cow<'_, str> {
    html_escape::encode_safe(text)
}

pub(super) fn page(profile: &Profile) -> String {
    let mut page = Page { kernels: profile.by_cost(), text: String::new() };
    page.write(&profile.findings()).expect("a string takes any text");
    page.text
}

struct Page<'p> {
    /// Each kernel is identified by its position here, counting from 1.
    kernels: Vec<&'p KernelProfile>,
    text: String,
}

impl Page<'_> {
    fn write(&mut self, findings: &[Finding<'_>]) -> fmt::Result {
        writeln!(self.text, "{}", include_str!("head.html"))?;
        self.findings(findings)?;
        self.roofline()?;
        for (kernel, number) in self.kernels.clone().into_iter().zip(1..) {
            self.kernel(kernel, number)?;
        }
        Ok(())
    }

    fn findings(&mut self, findings: &[Finding<'_>]) -> fmt::Result {
        writeln!(self.text, "<h2>Findings</h2>")?;
        if findings.is_empty() {
            return writeln!(
                self.text,
                "<p>None: no line wastes more than 1% of its kernel's cost.</p>"
            );
        }
        writeln!(self.text, r#"<ol class="findings">"#)?;
        for Finding { kernel, place, problem, figure, ideal, .. } in findings {
            let number =
                1 + self.kernels.iter().position(|own| std::ptr::eq(*own, *kernel)).unwrap_or(0);
            writeln!(
                self.text,
                r##"<li><a href="#{}">{}</a>: <b>{}</b> in <code>{}</code><pre>{}</pre><p>{figure}; the ideal is {ideal}.</p><p class="quiet">{}</p></li>"##,
                anchor(kernel, number, place),
                escaped(&place.to_string()),
                problem.title(),
                escaped(&kernel.name),
                escaped(kernel.source_at(place)),
                escaped(problem.advice()),
            )?;
        }
        writeln!(self.text, "</ol>")
    }

    fn roofline(&mut self) -> fmt::Result {
        let Some(card) = self.kernels.first().map(|kernel| Card::like(kernel.device)) else {
            return Ok(());
        };
        let points = Vec::from_iter(
            self.kernels.iter().zip(1..).map(|(kernel, number)| card.point(number, kernel)),
        );
        let mut legend = String::new();
        for ((kernel, number), point) in self.kernels.iter().zip(1..).zip(&points) {
            write!(
                legend,
                r##"<li><a href="#kernel-{number}"><code>{}</code></a>: "##,
                escaped(&kernel.name)
            )?;
            match point {
                Some(Point { intensity, ceiling, is_bound_by_memory, .. }) => {
                    let bound = if *is_bound_by_memory { "memory" } else { "arithmetic" };
                    writeln!(
                        legend,
                        "{intensity:.2} operations for each byte. The roof there is {ceiling:.2} TFLOP/s, set by {bound}.</li>"
                    )?;
                }
                None => writeln!(
                    legend,
                    "not in the plot, since it has no float arithmetic or no global memory.</li>"
                )?,
            }
        }
        writeln!(
            self.text,
            r#"<h2>Roofline</h2><p class="quiet">The roof has the peaks of NVIDIA's {}. A point is no measurement: it is the most that the kernel could reach if no cache helped it.</p>{}<ol>{legend}</ol>"#,
            card.name,
            card.plot(&Vec::from_iter(points.into_iter().flatten())),
        )
    }

    fn kernel(&mut self, kernel: &KernelProfile, number: usize) -> fmt::Result {
        writeln!(
            self.text,
            r#"<h2 id="kernel-{number}">{number}. <code>{}</code></h2>"#,
            escaped(&kernel.name)
        )?;
        writeln!(self.text, r#"<p class="quiet">{}</p><dl>"#, kernel.describe_launches())?;
        for (label, figures) in kernel.summary() {
            writeln!(self.text, "<dt>{label}</dt><dd>{figures}</dd>")?;
        }
        writeln!(self.text, "</dl>")?;
        let (places, columns) = (Vec::from_iter(kernel.lines.keys()), kernel.columns());
        for places in places.chunk_by(|one, next| one.file == next.file) {
            self.file(kernel, number, places, &columns)?;
        }
        Ok(())
    }

    /// `places` are those of one file that have counts.
    fn file(
        &mut self,
        kernel: &KernelProfile,
        number: usize,
        places: &[&Place],
        columns: &[Column],
    ) -> fmt::Result {
        let file = &places[0].file;
        let titles =
            String::from_iter(columns.iter().map(|column| format!("<th>{}</th>", column.title)));
        writeln!(
            self.text,
            r#"<div class="source"><table><tr><th>Line</th>{titles}<th class="code">{}</th></tr>"#,
            escaped(file)
        )?;
        let source = kernel.sources.get(file).map_or(&[][..], Vec::as_slice);
        let highest = kernel.lines.values().map(|counts| counts.cost()).max().unwrap_or(1);
        let mut next = 1;
        for counted in places {
            let first = counted.line.saturating_sub(CONTEXT).max(next);
            if first > next && next > 1 {
                writeln!(self.text, r#"<tr><td class="quiet">⋮</td></tr>"#)?;
            }
            next = counted.line.saturating_add(CONTEXT + 1);
            for line in first..next {
                let place = Place { file: file.clone(), line };
                let (counts, code) = (kernel.lines.get(&place), source.get(line as usize - 1));
                match counts {
                    Some(counts) => write!(
                        self.text,
                        r#"<tr id="{}" title="{}" style="--heat:{:.2}">"#,
                        anchor(kernel, number, &place),
                        counts.mix(),
                        counts.cost() as f64 / highest as f64
                    )?,
                    None if code.is_some() => write!(self.text, "<tr>")?,
                    None => continue,
                }
                let cell = |column: &Column| {
                    format!(
                        "<td>{}</td>",
                        counts.map(|counts| column.cell(counts)).unwrap_or_default()
                    )
                };
                let (cells, code) = (
                    String::from_iter(columns.iter().map(cell)),
                    escaped(code.map_or("", String::as_str)),
                );
                writeln!(
                    self.text,
                    r#"<td class="quiet">{line}</td>{cells}<td class="code">{code}</td></tr>"#
                )?;
            }
        }
        writeln!(self.text, "</table></div>")
    }
}

/// The kernel's HTML anchor. It contains no text from the user.
fn anchor(kernel: &KernelProfile, number: usize, place: &Place) -> String {
    format!("line-{number}-{}", kernel.lines.range(..place).count())
}
