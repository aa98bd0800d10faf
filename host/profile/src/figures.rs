//! How a report writes numbers and source text.

/// Formats a number with thousands separators, as in 1,048,576.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// "1 request", "2,048 requests".
pub(crate) fn count(number: u64, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(number))
}

/// A quotient with at most one decimal.
pub(crate) fn mean(sum: u64, of: u64) -> String {
    let text = format!("{:.1}", sum as f64 / of.max(1) as f64);
    text.trim_end_matches(".0").to_owned()
}

/// Returns `text` without control characters, which a terminal would interpret.
pub fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(char::is_control, "\u{fffd}")
}
