//! Doc comments from a kernel author's text, which must stay text.

use proc_macro2::TokenStream;
use quote::quote;

/// The `#[doc]`s for these paragraphs, of which the empty ones are left out.
pub(super) fn attributes(paragraphs: &[&str]) -> TokenStream {
    let paragraphs: Vec<_> = paragraphs
        .iter()
        .map(|text| text.trim_matches('\n'))
        .filter(|text| !text.is_empty())
        .collect();
    let paragraphs: Vec<_> = paragraphs.into_iter().map(with_fences_closed).collect();
    let text = paragraphs.join("\n\n").replace('\t', "    ").replace(is_unsafe_in_comment, " ");
    let lines =
        text.lines().map(|line| if line.is_empty() { String::new() } else { format!(" {line}") });

    // rustdoc would run a code block as a Rust test, and Markdown has many ways to start one.
    if ["```", "~~~", "    "].iter().any(|start| text.contains(start)) {
        let text = lines.collect::<Vec<_>>().join("\n");
        quote!(#[cfg_attr(not(doctest), doc = #text)])
    } else {
        quote!(#(#[doc = #lines])*)
    }
}

/// The `#[doc]`s for `doc`, or if it is empty for `fallback`.
pub(super) fn or_else(doc: &str, fallback: &str) -> TokenStream {
    attributes(&[if doc.trim().is_empty() { fallback } else { doc }])
}

/// A code block that is left open would swallow the sections that follow.
fn with_fences_closed(text: &str) -> String {
    let mut open: Option<&str> = None;
    for line in text
        .lines()
        .map(str::trim_start)
        .filter(|line| line.starts_with("```") || line.starts_with("~~~"))
    {
        let fence = &line[..line.len() - line.trim_start_matches(&line[..1]).len()];
        open = match open {
            Some(opening) if fence == line && fence.starts_with(opening) => None,
            _ => open.or(Some(fence)),
        };
    }
    open.map_or_else(|| text.to_owned(), |fence| format!("{text}\n{fence}"))
}

/// rustc refuses control characters in comments, and those that change the direction of text.
fn is_unsafe_in_comment(c: char) -> bool {
    c != '\n' && c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
