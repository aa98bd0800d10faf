//! Turns a kernel author's text into doc comments, without letting it act as HTML or doctests.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use zigkernel_compiler::interface::Kernel;

/// The `#[doc]`s for these paragraphs, of which the empty ones are left out.
pub(super) fn attributes(paragraphs: &[&str]) -> TokenStream {
    let paragraphs: Vec<_> = paragraphs
        .iter()
        .map(|text| text.trim_matches('\n'))
        .filter(|text| !text.is_empty())
        .collect();
    let paragraphs: Vec<_> = paragraphs.into_iter().map(contained).collect();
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

/// The docs of a launcher whose parameters have `names`. `about` says which kernel it launches.
pub(super) fn launcher(kernel: &Kernel, names: &[Ident], about: &str) -> TokenStream {
    let Kernel { doc, contract, .. } = kernel;
    let described = kernel.params.iter().zip(names).filter(|(param, _)| !param.doc.is_empty());
    let described =
        described.map(|(param, name)| format!("- `{name}`: {}", param.doc.replace('\n', "\n  ")));
    let shape = [
        ("grid", &contract.grid),
        ("block", &contract.block),
        ("cluster", &contract.cluster),
        ("dynamic shared memory", &contract.shared_bytes),
    ];
    let shape = shape
        .into_iter()
        .filter_map(|(what, sizes)| Some(format!("Its {what} is `{}`.", sizes.as_ref()?.text)));
    let mut requires =
        Vec::from_iter(contract.requires.iter().map(|condition| format!("- `{}`", condition.text)));
    requires.dedup();
    if let (Some(bounds), None) = (contract.bounds, &contract.block) {
        requires.push(format!("- at most {} threads in a block", bounds.threads));
    }
    if contract.is_cooperative {
        requires.push("- no more blocks than the device holds at once".to_owned());
    }
    let errors = "If a buffer does not suit its parameter, the launch is over the device's limits, or\n\
                  the driver refuses it.";
    let safety = "# Safety\n\n\
                  With these arguments and this shape, the kernel must stay within its buffers, and have\n\
                  no data race or other illegal behaviour.";
    attributes(&[
        doc,
        &Vec::from_iter(described).join("\n"),
        about,
        &Vec::from_iter(shape).join("\n"),
        "# Errors",
        errors,
        if requires.is_empty() { "" } else { "Nothing is launched unless these hold:" },
        &requires.join("\n"),
        if contract.is_safe { "" } else { safety },
    ])
}

/// The `#[doc]`s for `doc`, or if it is empty for `fallback`.
pub(super) fn or_else(doc: &str, fallback: &str) -> TokenStream {
    attributes(&[if doc.trim().is_empty() { fallback } else { doc }])
}

/// Stops `text` from affecting the rest of the page, through HTML or an unclosed code block that
/// would swallow the following sections.
fn contained(text: &str) -> String {
    let (mut lines, mut open) = (Vec::new(), None::<&str>);
    for line in text.lines() {
        let bare = line.trim_start();
        if bare.starts_with("```") || bare.starts_with("~~~") {
            let fence = &bare[..bare.len() - bare.trim_start_matches(&bare[..1]).len()];
            open = match open {
                Some(opening) if fence == bare && fence.starts_with(opening) => None,
                _ => open.or(Some(fence)),
            };
        }
        let is_code = open.is_some() || line.starts_with("    ");
        lines.push(if is_code { line.to_owned() } else { without_html(line) });
    }
    lines.extend(open.map(str::to_owned));
    lines.join("\n")
}

/// A browser would hide the `<N>` of `tile<N>`, and obey a `<script>`. Code spans and links stay.
fn without_html(line: &str) -> String {
    let (mut text, mut in_code) = (String::new(), false);
    for (index, c) in line.char_indices() {
        let rest = &line[index + c.len_utf8()..];
        let opens_tag = c == '<'
            && rest.starts_with(|next: char| next.is_ascii_alphabetic() || "/!?".contains(next))
            && !["http://", "https://"].iter().any(|scheme| rest.starts_with(scheme));
        if opens_tag && !in_code && !text.ends_with('\\') {
            text.push('\\');
        }
        if c == '`' && !rest.starts_with('`') {
            in_code = !in_code && rest.contains('`');
        }
        text.push(c);
    }
    text
}

/// rustc refuses control characters in comments, and those that change the direction of text.
fn is_unsafe_in_comment(c: char) -> bool {
    c != '\n' && c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
