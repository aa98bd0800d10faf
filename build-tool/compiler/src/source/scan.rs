//! What we read from Zig source: imports, exports and doc comments. Types come from the compiler.

use std::ops::Range;

use super::constants;
use super::function_site::FunctionSite;
use super::host_edits::HostEdits;
use super::outline::Outline;
use super::repeated_arrays;
use super::token::Kind;
use super::tokens::{Tokens, unquote};

#[derive(Debug, Default)]
pub struct Scan {
    /// The `//!` comment.
    pub(crate) doc: String,
    /// The strings in `@import("…")` and `@embedFile("…")`.
    pub(crate) references: Vec<(String, Range<usize>)>,
    pub(crate) functions: Vec<FunctionSite>,
    pub(crate) exports: Vec<Export>,
    /// Each `@import("root")`, from its string to its end.
    pub(crate) root_imports: Vec<Range<usize>>,
    pub(crate) says_std_options: bool,
    pub(crate) variables: Vec<LinkedVariable>,
    pub(crate) outline: Outline,
    /// Statements that the probe's use of a parameter makes needless.
    pub(crate) discards: Vec<Range<usize>>,
    pub(crate) host: HostEdits,
    pub(super) repeated_arrays: Vec<[Range<usize>; 2]>,
    /// Whether it says `export` or `callconv`. This holds even in a file too broken to find its
    /// exports in, which must get its syntax error and not just lose its module.
    pub mentions_kernels: bool,
    /// Such a block can export kernels through another file.
    pub has_comptime_block: bool,
    /// The imports that a `_ = …;` in a `comptime` block names, by which Zig code asks for their exports.
    pub(crate) discarded_imports: Vec<String>,
    pub says_embed_file: bool,
    /// Whether a string names a Zig file other than to import it.
    pub names_zig_file: bool,
    /// `@field` can reach a declaration without its name being written as code.
    pub(super) says_field: bool,
}

#[derive(Debug)]
pub(crate) enum Export {
    /// `export fn`, with its index among the functions.
    Function { keyword: Range<usize>, function: usize },
    /// `@export`
    Builtin(Range<usize>),
    /// The callee of what looks like a call of the library's `instantiate`.
    Instantiate(Range<usize>),
}

/// A `const` or a `var` that is `export` or `extern`.
#[derive(Debug)]
pub(crate) struct LinkedVariable {
    pub(crate) name: String,
    pub(crate) name_span: Range<usize>,
    /// `None` if it is `extern`.
    pub(crate) export: Option<Range<usize>>,
    /// Whether it says `addrspace(.constant)`.
    pub(crate) says_constant: bool,
    /// Just after its `;`.
    pub(crate) end: usize,
}

impl Export {
    pub(crate) fn span(&self) -> &Range<usize> {
        let (Self::Function { keyword: span, .. } | Self::Builtin(span) | Self::Instantiate(span)) =
            self;
        span
    }
}

impl Scan {
    pub(crate) fn of(source: &[u8]) -> Self {
        let tokens = Tokens::new(source);
        let mut scan =
            Self { outline: Outline::of(&tokens), host: HostEdits::of(&tokens), ..Self::default() };
        let file_doc = tokens.list.iter().take_while(|token| token.kind == Kind::FileDoc).count();
        scan.doc = tokens.doc(0..file_doc).text();

        for index in 0..tokens.list.len() {
            scan.says_embed_file |= tokens.bytes(index) == b"@embedFile";
            scan.names_zig_file |= tokens.kind(index) == Some(Kind::Text)
                && tokens.bytes(index).ends_with(b".zig\"")
                && tokens.bytes(index.saturating_sub(2)) != b"@import";
            match tokens.bytes(index) {
                b"@field" => scan.says_field = true,
                b"@import" if tokens.bytes(index + 2) == b"\"root\"" => {
                    let span = |close: usize| {
                        tokens.list[index + 2].span.start..tokens.list[close].span.end
                    };
                    scan.root_imports.extend(tokens.partner(index + 1).map(span));
                }
                b"@import" | b"@embedFile" if tokens.kind(index + 2) == Some(Kind::Text) => {
                    if matches!(tokens.bytes(index + 3), b")" | b",") {
                        scan.references.push((
                            unquote(&tokens.text(index + 2)),
                            tokens.list[index + 2].span.clone(),
                        ));
                    }
                }
                b"@export" => scan.exports.push(Export::Builtin(tokens.list[index].span.clone())),
                b"instantiate" => {
                    scan.exports.extend(instantiation(&tokens, index).map(Export::Instantiate))
                }
                b"std_options" => scan.says_std_options = true,
                b"export" | b"callconv" => scan.mentions_kernels = true,
                b"comptime" if tokens.bytes(index + 1) == b"{" => {
                    scan.has_comptime_block |= !scan.is_in_function(tokens.list[index].span.start);
                }
                b"fn" => _ = scan.add_function(&tokens, index),
                b"const" | b"var" => scan.variables.extend(linked_variable(&tokens, index)),
                _ => {}
            }
        }
        for index in 0..scan.functions.len() {
            scan.functions[index].constants =
                constants::named_by(&scan.functions[index], &scan.functions, &scan.outline);
        }
        scan.discarded_imports = discarded_imports(&tokens, &scan);
        scan.discards = constants::discards(&scan.functions, &tokens);
        let bodies: Vec<_> = scan.functions.iter().map(|function| function.body.clone()).collect();
        scan.repeated_arrays = repeated_arrays::find(&tokens, &bodies);
        scan.mentions_kernels |= !scan.exports.is_empty();
        scan
    }

    /// How many functions say both `export` and `callconv(.kernel)`.
    pub fn plain_kernel_count(&self) -> usize {
        self.exported_functions().filter(|function| function.says_kernel()).count()
    }

    pub fn has_test_blocks(&self) -> bool {
        !self.host.tests.is_empty()
    }

    pub(crate) fn exported_functions(&self) -> impl Iterator<Item = &FunctionSite> {
        self.functions.iter().filter(|function| function.is_exported)
    }

    pub(crate) fn is_in_function(&self, offset: usize) -> bool {
        self.functions.iter().any(|function| function.body.contains(&offset))
    }

    /// `None` for a function type, a declaration without a body, or broken syntax.
    fn add_function(&mut self, tokens: &Tokens<'_>, keyword: usize) -> Option<()> {
        let (name, open) = (keyword + 1, keyword + 2);
        let close = tokens.partner(open).filter(|_| tokens.bytes(open) == b"(")?;
        // Braces that are followed by more of the signature belong to the return type.
        let is_body = |&index: &usize| {
            let after = tokens.partner(index).map(|end| tokens.bytes(end + 1));
            tokens.bytes(index) == b"{" && !matches!(after, Some(b"{" | b"!"))
        };
        let mut signature =
            tokens.siblings(close + 1).take_while(|&index| tokens.bytes(index) != b";");
        let body = signature.find(is_body)?;
        let body_end = tokens.partner(body)?;

        let first = tokens.first_modifier(keyword);
        let export = (first..keyword).find(|&index| tokens.bytes(index) == b"export");
        self.exports.extend(export.map(|export| Export::Function {
            keyword: tokens.list[export].span.clone(),
            function: self.functions.len(),
        }));
        let callconv = tokens
            .siblings(close + 1)
            .take_while(|&index| index < body)
            .find(|&index| tokens.bytes(index) == b"callconv");
        let convention = callconv.and_then(|callconv| tokens.partner(callconv + 1));
        let inside = tokens.siblings(open + 1).take_while(|&index| index < close);
        let param_names = inside
            .filter(|&index| tokens.bytes(index + 1) == b":")
            .map(|index| unquote(&tokens.text(index)));
        // Zig allows nothing before a `@branchHint`.
        let hint = tokens.partner(body + 2).filter(|_| tokens.bytes(body + 1) == b"@branchHint");
        self.functions.push(FunctionSite {
            opening: tokens.list.get(hint.map_or(body, |close| close + 1))?.span.end,
            param_names: param_names.collect(),
            constants: Vec::new(),
            name: unquote(&tokens.text(name)),
            name_span: tokens.list[name].span.clone(),
            doc: tokens.doc_before(first),
            params: tokens.parameters(open, close),
            is_exported: export.is_some(),
            convention: convention.map(|close| tokens.text(close - 1).into_owned()),
            body: tokens.list[body].span.start..tokens.list[body_end].span.end,
        });
        Some(())
    }
}

/// From the start of the statement to `name`, if that is called with three arguments.
fn instantiation(tokens: &Tokens<'_>, name: usize) -> Option<Range<usize>> {
    let close = tokens.partner(name + 1).filter(|_| tokens.bytes(name + 1) == b"(")?;
    let mut first = name;
    while tokens.bytes(first.checked_sub(1)?) == b"." {
        let is_import = first >= 5 && tokens.bytes(first - 5) == b"@import";
        first = first.checked_sub(if is_import { 5 } else { 2 })?;
    }
    let is_statement =
        matches!(tokens.bytes(first - 1), b"{" | b"}" | b";" | b")" | b"|" | b"else" | b"=>")
            && tokens.kind(first) == Some(Kind::Word);
    (is_statement && tokens.parameters(name + 1, close).len() == 3)
        .then(|| tokens.list[first].span.start..tokens.list[name].span.end)
}

fn discarded_imports(tokens: &Tokens<'_>, scan: &Scan) -> Vec<String> {
    let all = || 0..tokens.list.len();
    let discards = Vec::from_iter(all().filter(|&index| {
        let start = tokens.list[index].span.start;
        tokens.bytes(index) == b"_"
            && !scan.is_in_function(start)
            && !scan.host.tests.iter().any(|test| test.contains(&start))
    }));
    let is_discarded = |name: &[u8]| {
        discards
            .iter()
            .any(|index| [1, 2, 3].map(|offset| tokens.bytes(index + offset)) == [b"=", name, b";"])
    };
    let is_whole = |&index: &usize| {
        [1, 2, 6].map(|offset| tokens.bytes(index + offset)) == [&b"="[..], b"@import", b";"]
    };
    let discarded = all()
        .filter(is_whole)
        .filter(|&index| discards.contains(&index) || is_discarded(tokens.bytes(index)));
    discarded.map(|index| unquote(&tokens.text(index + 4))).collect()
}

fn linked_variable(tokens: &Tokens<'_>, keyword: usize) -> Option<LinkedVariable> {
    let linkage = (tokens.first_modifier(keyword)..keyword)
        .find(|&index| matches!(tokens.bytes(index), b"export" | b"extern"))?;
    let end = tokens.siblings(keyword).find(|&index| tokens.bytes(index) == b";")?;
    let mut header =
        tokens.siblings(keyword).take_while(|&index| index < end && tokens.bytes(index) != b"=");
    Some(LinkedVariable {
        name: unquote(&tokens.text(keyword + 1)),
        name_span: tokens.list[keyword + 1].span.clone(),
        export: (tokens.bytes(linkage) == b"export").then(|| tokens.list[linkage].span.clone()),
        says_constant: header.any(|index| {
            tokens.bytes(index) == b"addrspace" && tokens.bytes(index + 3) == b"constant"
        }),
        end: tokens.list[end].span.end,
    })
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
        assert!(scan.references.iter().map(|(path, _)| path).eq(["a.zig", "data.bin"]));

        let [kernel, other] = &scan.functions[..] else { panic!("{scan:?}") };
        assert_eq!((&*kernel.name, &*kernel.doc.text()), ("my kernel", "First.\n  Second."));
        let params: Vec<_> =
            kernel.params.iter().map(|(doc, span)| (doc.text(), &SOURCE[span.clone()])).collect();
        assert_eq!(
            params,
            [("The input.".into(), "x: [*]const Pair(u8, u8)"), (String::new(), "n: u32")]
        );
        assert_eq!(&SOURCE[other.body.clone()], "{ return undefined; }");
        assert!(scan.exported_functions().map(FunctionSite::says_kernel).eq([true, false]));
    }

    #[test]
    fn a_file_cut_anywhere_has_no_function_that_it_does_not_hold() {
        for end in 0..SOURCE.len() {
            let scan = Scan::of(&SOURCE.as_bytes()[..end]);
            assert!(scan.functions.iter().all(|function| function.body.end <= end));
        }
    }
}
