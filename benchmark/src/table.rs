//! Prints figures as Markdown.

pub(crate) struct Table(Vec<Vec<String>>);

impl Table {
    pub(crate) fn new(headings: &[&str]) -> Self {
        Self(vec![headings.iter().map(|&heading| heading.to_owned()).collect()])
    }

    pub(crate) fn row(&mut self, name: &str, cells: impl IntoIterator<Item = String>) {
        self.0.push([name.to_owned()].into_iter().chain(cells).collect());
    }

    #[cfg(test)]
    pub(crate) fn len(&self) -> usize {
        self.0.len() - 1
    }

    pub(crate) fn print(&self, title: &str) {
        let cell = |row: &Vec<String>, column: usize| row.get(column).cloned().unwrap_or_default();
        let width = |column| self.0.iter().map(|row| cell(row, column).chars().count()).max();
        let widths: Vec<_> = (0..self.0[0].len()).flat_map(width).collect();
        let rule = widths.iter().map(|&width| "-".repeat(width)).collect();
        println!("\n## {title}\n");
        for row in [&self.0[0], &rule].into_iter().chain(&self.0[1..]) {
            let padded = |(column, &width)| format!("| {:width$} ", cell(row, column));
            println!("{}|", String::from_iter(widths.iter().enumerate().map(padded)));
        }
        println!();
    }
}

/// The ratio of our figure to the peer's, for each kernel.
#[derive(Default)]
pub(crate) struct Ratios(Vec<(&'static str, f64)>);

impl Ratios {
    /// Records a ratio, and returns it formatted for a table cell.
    pub(crate) fn add(&mut self, kernel: &'static str, [ours, theirs]: [f64; 2]) -> String {
        self.0.push((kernel, ours / theirs));
        format!("{:.2}", ours / theirs)
    }

    pub(crate) fn mean(&self) -> f64 {
        (self.0.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / self.0.len() as f64).exp()
    }

    pub(crate) fn worst(&self) -> (&'static str, f64) {
        self.0.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(("", f64::NAN))
    }

    pub(crate) fn meets(&self, target: Target) -> bool {
        self.mean() <= target.mean && target.each.is_none_or(|each| self.worst().1 <= each)
    }

    pub(crate) fn summary(&self, what: &str, target: Target) -> String {
        let (mean, (kernel, worst)) = (self.mean(), self.worst());
        let each = target.each.map(|each| format!(", and {each} for each")).unwrap_or_default();
        let outcome = met_or_missed(self.meets(target));
        format!(
            "{what}: geometric mean {mean:.3}, worst {worst:.2} ({kernel}). Target {}{each}: {outcome}.",
            target.mean
        )
    }
}

/// Upper limits for the geometric mean of the ratios and, optionally, for each ratio.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) mean: f64,
    pub(crate) each: Option<f64>,
}

pub(crate) const REGISTERS: Target = Target { mean: 1.05, each: Some(1.25) };

pub(crate) const INSTRUCTIONS: Target = Target { mean: 1.05, each: Some(1.05) };

pub(crate) fn met_or_missed(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[test]
fn a_target_is_missed_by_the_mean_or_by_one_kernel() {
    let ratios = |figures: [f64; 2]| Ratios(figures.map(|ratio| ("k", ratio)).into());
    assert!((ratios([0.5, 8.0]).mean() - 2.0).abs() < 1e-12);
    assert!(ratios([0.9, 1.2]).meets(REGISTERS));
    assert!(!ratios([1.1, 1.1]).meets(REGISTERS));
    assert!(!ratios([0.5, 1.3]).meets(REGISTERS));
}
