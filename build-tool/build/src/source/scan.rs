//! What we read from Zig source: imports, exports and doc comments. Types come from the compiler.

use std::borrow::Cow;
use std::ops::Range;

use super::token::{Kind, Token, tokenize, unescape};

#[derive(Debug, Default)]
pub(crate) struct Scan {
    /// The `//!` comment.
    pub(crate) doc: String,
    /// The strings in `@import("…")` and `@embedFile("…")`.
    pub(crate) references: Vec<String>,
    pub(crate) functions: Vec<FunctionSite>,
    pub(crate) exports: Vec<Export>,
    /// Whether it says `export` or `callconv`. This holds even in a file too broken to find its
    /// exports in, which must get its syntax error and not just lose its module.
    pub(crate) mentions_kernels: bool,
    /// Such a block can export kernels through another file.
    pub(crate) has_comptime_block: bool,
}

#[derive(Debug)]
pub(crate) struct FunctionSite {
    pub(crate) name: String,
    pub(crate) name_span: Range<usize>,
    pub(crate) doc: String,
    /// Each parameter's doc comment and place.
    pub(crate) params: Vec<(String, Range<usize>)>,
    /// From `{` to `}`.
    pub(crate) body: Range<usize>,
}

#[derive(Debug)]
pub(crate) enum Export {
    /// `export fn`, with its index among the functions, and whether it says `callconv(.kernel)`.
    Function { keyword: Range<usize>, function: usize, says_kernel: bool },
    /// `@export`
    Builtin(Range<usize>),
}

impl Export {
    pub(crate) fn span(&self) -> &Range<usize> {
        let (Self::Function { keyword: span, .. } | Self::Builtin(span)) = self;
        span
    }
}

impl Scan {
    pub(super) fn of(source: &[u8]) -> Self {
        let tokens = Tokens::new(source);
        let mut scan = Self::default();
        let file_doc = tokens.list.iter().take_while(|token| token.kind == Kind::FileDoc).count();
        scan.doc = tokens.doc(0..file_doc);

        for index in 0..tokens.list.len() {
            match tokens.bytes(index) {
                b"@import" | b"@embedFile" if tokens.kind(index + 2) == Some(Kind::Text) => {
                    if matches!(tokens.bytes(index + 3), b")" | b",") {
                        scan.references.push(unquote(&tokens.text(index + 2)));
                    }
                }
                b"@export" => scan.exports.push(Export::Builtin(tokens.list[index].span.clone())),
                b"export" | b"callconv" => scan.mentions_kernels = true,
                b"comptime" if tokens.bytes(index + 1) == b"{" => {
                    scan.has_comptime_block |= !scan.is_in_function(tokens.list[index].span.start);
                }
                b"fn" => _ = scan.add_function(&tokens, index),
                _ => {}
            }
        }
        scan.mentions_kernels |= !scan.exports.is_empty();
        scan
    }

    pub(crate) fn is_in_function(&self, offset: usize) -> bool {
        self.functions.iter().any(|function| function.body.contains(&offset))
    }

    /// `None` for a function type, a declaration without a body, or broken syntax.
    fn add_function(&mut self, tokens: &Tokens<'_>, keyword: usize) -> Option<()> {
        let (name, open) = (keyword + 1, keyword + 2);
        let close = tokens.partner(open).filter(|_| tokens.bytes(open) == b"(")?;
        // Braces that more of the signature follows belong to the return type.
        let is_body = |&index: &usize| {
            let after = tokens.partner(index).map(|end| tokens.bytes(end + 1));
            tokens.bytes(index) == b"{" && !matches!(after, Some(b"{" | b"!"))
        };
        let mut signature =
            tokens.siblings(close + 1).take_while(|&index| tokens.bytes(index) != b";");
        let body = signature.find(is_body)?;
        let body_end = tokens.partner(body)?;

        let is_modifier = |&index: &usize| {
            matches!(tokens.bytes(index), b"pub" | b"export" | b"inline" | b"noinline")
        };
        let first = (0..keyword).rev().take_while(is_modifier).last().unwrap_or(keyword);
        if let Some(export) = (first..keyword).find(|&index| tokens.bytes(index) == b"export") {
            let says_kernel = (close..body)
                .any(|index| matches!(tokens.bytes(index), b"kernel" | b"nvptx_kernel"));
            let keyword = tokens.list[export].span.clone();
            self.exports.push(Export::Function {
                keyword,
                function: self.functions.len(),
                says_kernel,
            });
        }
        self.functions.push(FunctionSite {
            name: unquote(&tokens.text(name)),
            name_span: tokens.list[name].span.clone(),
            doc: tokens.doc_before(first),
            params: tokens.parameters(open, close),
            body: tokens.list[body].span.start..tokens.list[body_end].span.end,
        });
        Some(())
    }
}

/// The value of `"text"`, `@"name"` or `name`.
fn unquote(text: &str) -> String {
    let inside = text.trim_start_matches('@').strip_prefix('"');
    inside.map_or_else(
        || text.to_owned(),
        |inside| unescape(inside.strip_suffix('"').unwrap_or(inside)),
    )
}

struct Tokens<'a> {
    source: &'a [u8],
    list: Vec<Token>,
    /// For an opening bracket, the one that closes it.
    partners: Vec<Option<usize>>,
}

impl<'a> Tokens<'a> {
    fn new(source: &'a [u8]) -> Self {
        let list = tokenize(source);
        let (mut partners, mut open) = (vec![None; list.len()], Vec::new());
        for (index, token) in list.iter().enumerate() {
            match &source[token.span.clone()] {
                b"(" | b"[" | b"{" => open.push(index),
                b")" | b"]" | b"}" => _ = open.pop().map(|opening| partners[opening] = Some(index)),
                _ => {}
            }
        }
        Self { source, list, partners }
    }

    fn kind(&self, index: usize) -> Option<Kind> {
        self.list.get(index).map(|token| token.kind)
    }

    fn bytes(&self, index: usize) -> &'a [u8] {
        self.list.get(index).map_or(&[], |token| &self.source[token.span.clone()])
    }

    fn text(&self, index: usize) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes(index))
    }

    fn partner(&self, index: usize) -> Option<usize> {
        *self.partners.get(index)?
    }

    /// The tokens from `start` on, stepping over whatever is in brackets.
    fn siblings(&self, start: usize) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| Some(self.partner(index).unwrap_or(index) + 1);
        std::iter::successors(Some(start), next).take_while(|&index| index < self.list.len())
    }

    fn parameters(&self, open: usize, close: usize) -> Vec<(String, Range<usize>)> {
        let commas = self
            .siblings(open + 1)
            .take_while(|&index| index < close)
            .filter(|&index| self.bytes(index) == b",");
        let bounds: Vec<_> = [open].into_iter().chain(commas).chain([close]).collect();
        let parameter = |bounds: &[usize]| {
            let first =
                (bounds[0] + 1..bounds[1]).find(|&index| self.kind(index) != Some(Kind::Doc))?;
            Some((
                self.doc_before(first),
                self.list[first].span.start..self.list[bounds[1] - 1].span.end,
            ))
        };
        bounds.windows(2).filter_map(parameter).collect()
    }

    fn doc_before(&self, index: usize) -> String {
        let lines =
            (0..index).rev().take_while(|&before| self.kind(before) == Some(Kind::Doc)).count();
        self.doc(index - lines..index)
    }

    fn doc(&self, lines: Range<usize>) -> String {
        let line = |index| {
            let text = String::from_utf8_lossy(&self.bytes(index)[3..]);
            text.strip_prefix(' ').unwrap_or(&text).trim_end().to_owned()
        };
        lines.map(line).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"//! The file.
const a = @import("a.zig"); // @import("comment.zig")
const text = "@import(\"string.zig\") export fn no() void {}";
const lines =
    \\ @embedFile("multiline.bin") {
;
const quote = '"';
const data = @embedFile("d\x61ta.bin");
const computed = @embedFile("x" ++ ".bin");
extern fn declared() void;
/// First.
///   Second.
//// Not a doc.
pub export fn @"my kernel"(
    /// The input.
    x: [*]const Pair(u8, u8),
    n: u32,
) callconv(.kernel) void { comptime { _ = .{ x, n }; } }
export fn other() callconv(.c) extern struct { a: u8 } { return undefined; }
"#;

    #[test]
    fn reads_code_but_not_comments_or_strings() {
        let scan = Scan::of(SOURCE.as_bytes());
        assert_eq!(scan.doc, "The file.");
        assert_eq!(scan.references, ["a.zig", "data.bin"]);

        let [kernel, other] = &scan.functions[..] else { panic!("{scan:?}") };
        assert_eq!((&*kernel.name, &*kernel.doc), ("my kernel", "First.\n  Second."));
        let params: Vec<_> =
            kernel.params.iter().map(|(doc, span)| (&**doc, &SOURCE[span.clone()])).collect();
        assert_eq!(params, [("The input.", "x: [*]const Pair(u8, u8)"), ("", "n: u32")]);
        assert_eq!(&SOURCE[other.body.clone()], "{ return undefined; }");
        assert!(matches!(
            scan.exports[..],
            [
                Export::Function { says_kernel: true, .. },
                Export::Function { says_kernel: false, .. }
            ]
        ));
    }

    #[test]
    fn a_file_cut_anywhere_has_no_function_that_it_does_not_hold() {
        for end in 0..SOURCE.len() {
            let scan = Scan::of(&SOURCE.as_bytes()[..end]);
            assert!(scan.functions.iter().all(|function| function.body.end <= end));
        }
    }
}
