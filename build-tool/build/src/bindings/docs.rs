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

/// rustc refuses control characters in comments, and those that change the direction of text.
fn is_unsafe_in_comment(c: char) -> bool {
    c != '\n' && c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
