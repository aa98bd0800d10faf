//! Where things are in a PTX text.

use crate::edits::Span;
use crate::error::ParseError;
use crate::lex::{Lexed, Token, tokenize};
use crate::parse::Parser;
use crate::statements::{ListedInstruction, Statements, split};
use crate::syntax::{Function, Linkage, Location, Module, Variable};

/// The comment that LLVM and nvcc write before inline PTX.
pub const INLINE_START: &str = "// begin inline asm";

/// The comment that LLVM and nvcc write after inline PTX.
pub const INLINE_END: &str = "// end inline asm";

/// A PTX text with the positions of its parts, from which [`Edits`](crate::Edits) can be made.
///
/// Even invalid text has a listing, so that an error can be traced to its source.
///
/// ```
/// use zigkernel_ptx::{Edits, Listing};
///
/// let listing = Listing::read("/* add.f32 */ add.f32 a, b, c;");
/// let mut edits = Edits::default();
/// for instruction in listing.instructions() {
///     edits.insert(listing.modifier_offset(instruction, 0), ".rn");
/// }
/// assert_eq!(edits.apply(listing.text()).unwrap(), "/* add.f32 */ add.rn.f32 a, b, c;");
/// ```
pub struct Listing<'a> {
    text: &'a str,
    lexed: Lexed<'a>,
    statements: Statements<'a>,
    outline: Result<Module<'a>, ParseError>,
    function_spans: Vec<Span>,
    /// The comments at which inline PTX starts or ends.
    inline_marks: Vec<Span>,
}

impl<'a> Listing<'a> {
    /// Lists as much of `text` as can be understood.
    pub fn read(text: &'a str) -> Self {
        let lexed = tokenize(text);
        let mut parser = Parser::new(&lexed.lexemes);
        parser.skips_bodies = true;
        let outline = lexed.problem.clone().map_or_else(|| parser.module(), Err);
        let function_spans = parser.function_spans;
        let is_mark = |span: &&Span| {
            matches!(text[span.start..span.end].trim_end(), INLINE_START | INLINE_END)
        };
        let inline_marks = lexed.line_comments.iter().filter(is_mark).cloned().collect();
        Self { text, statements: split(&lexed), lexed, outline, function_spans, inline_marks }
    }

    /// The original text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The result of [`parse_outline`](crate::parse_outline) for this text.
    pub fn outline(&self) -> Result<&Module<'a>, &ParseError> {
        self.outline.as_ref()
    }

    /// The first statement that is malformed, if there is one.
    pub fn malformed_statement(&self) -> Option<&ParseError> {
        self.statements.problem.as_ref()
    }

    /// The first argument of the first directive with this name, such as the number of `.version`.
    pub fn argument_of(&self, directive: &str) -> Option<Span> {
        let mut positions = self.statements.directives.iter();
        let position = positions.find(|&&at| self.token(at) == Token::Dotted(directive))?;
        Some(self.lexed.lexemes[position + 1].span())
    }

    /// The functions of the outline, each from its linkage to its `}` or `;`.
    pub fn functions(&self) -> impl Iterator<Item = (&Function<'a>, Span)> {
        let functions = self.outline.iter().flat_map(|module| &module.functions);
        functions.zip(self.function_spans.iter().cloned())
    }

    /// The names of the functions that are declared `.extern`, even those that PTX does not allow.
    pub fn external_functions(&self) -> impl Iterator<Item = &'a str> {
        self.statements.directives.iter().filter_map(|&position| {
            let [first, second, rest @ ..] = &self.lexed.lexemes[position..] else { return None };
            if [first.token, second.token] != [Token::Dotted("extern"), Token::Dotted("func")] {
                return None;
            }
            let mut rest = rest;
            if rest.first()?.token == Token::Punct('(') {
                rest = &rest[1 + rest.iter().position(|each| each.token == Token::Punct(')'))?..];
            }
            let len = rest.iter().position(|each| matches!(each.token, Token::Punct('(' | ';')))?;
            Some(&self.text[rest[0].span().start..rest[..len].last()?.span().end])
        })
    }

    /// Every name within `span`, of any kind, with the name's own span.
    pub fn names_in(&self, span: &Span) -> impl Iterator<Item = (&'a str, Span)> + use<'_, 'a> {
        self.lexed.lexemes[self.positions(span)].iter().filter_map(|each| match each.token {
            Token::Name(name) => Some((name, each.span())),
            _ => None,
        })
    }

    /// The names that the instructions within `span` have among their operands.
    pub fn operand_names_in(&self, span: &Span) -> impl Iterator<Item = &'a str> {
        // The first name is the opcode.
        let names =
            self.instructions_in(span).iter().flat_map(|each| self.names_in(&each.span).skip(1));
        names.map(|(name, _)| name)
    }

    pub(crate) fn instructions_in(&self, span: &Span) -> &[ListedInstruction<'a>] {
        let all = self.instructions();
        let [first, end] =
            [span.start, span.end].map(|limit| all.partition_point(|each| each.span.start < limit));
        &all[first..end]
    }

    /// The variables that the statements within `span` declare, in the form that the parser knows.
    pub fn variables_in(&self, span: &Span) -> impl Iterator<Item = Variable<'a>> + use<'_, 'a> {
        let (directives, positions) = (&self.statements.directives, self.positions(span));
        let [first, end] = [positions.start, positions.end]
            .map(|limit| directives.partition_point(|&position| position < limit));
        let declared = |&position| self.parser_at(position).declaration(Linkage::Private).ok();
        directives[first..end].iter().filter_map(declared).flatten()
    }

    /// The instructions of all functions, in order.
    pub fn instructions(&self) -> &[ListedInstruction<'a>] {
        &self.statements.instructions
    }

    /// The instructions that a compiler wrote itself, rather than taking them from inline PTX.
    pub fn generated_instructions(&self) -> impl Iterator<Item = &ListedInstruction<'a>> {
        self.instructions().iter().filter(|instruction| !self.is_inline(&instruction.span))
    }

    /// Whether `span` starts within inline PTX.
    pub fn is_inline(&self, span: &Span) -> bool {
        let before = self.inline_marks.partition_point(|mark| mark.start < span.start);
        self.inline_marks[..before]
            .last()
            .is_some_and(|mark| self.text[mark.clone()].starts_with(INLINE_START))
    }

    /// The byte offset at which to insert a modifier so that `index` others come before it.
    pub fn modifier_offset(&self, instruction: &ListedInstruction<'_>, index: usize) -> usize {
        let before = index.min(instruction.modifiers.len());
        self.lexed.lexemes[instruction.position + before].span().end
    }

    /// The text of each operand.
    pub fn operands(&self, instruction: &ListedInstruction<'_>) -> Vec<&'a str> {
        let first = instruction.position + 1 + instruction.modifiers.len();
        let mut depth = 0;
        let parts =
            self.lexed.lexemes[first..self.positions(&instruction.span).end].split(|each| {
                match each.token {
                    Token::Punct('(' | '[' | '{') => depth += 1,
                    Token::Punct(')' | ']' | '}') => depth -= 1,
                    _ => {}
                }
                depth == 0 && matches!(each.token, Token::Punct(',' | ';'))
            });
        let spans =
            parts.filter_map(|part| Some(part.first()?.span().start..part.last()?.span().end));
        spans.map(|span| &self.text[span]).collect()
    }

    /// The source file and location that a line of the PTX was compiled from, according to the last `.loc` before it.
    pub fn source_of(&self, line: u32) -> Option<(String, Location)> {
        let end = self.lexed.lexemes.partition_point(|each| each.line <= line);
        let location = (0..end)
            .rev()
            .take_while(|&at| !matches!(self.token(at), Token::Dotted("entry" | "func")))
            .filter(|&at| self.token(at) == Token::Dotted("loc"))
            .filter_map(|at| self.parser_at(at).location().ok())
            .find(|location| location.line > 0)?;
        // Compilers write the `.file` directives last.
        let (_, path) = (0..self.lexed.lexemes.len())
            .rev()
            .filter(|&at| self.token(at) == Token::Dotted("file"))
            .filter_map(|at| self.parser_at(at + 1).file().ok())
            .find(|&(number, _)| number == location.file)?;
        Some((path, location))
    }

    fn token(&self, position: usize) -> Token<'a> {
        self.lexed.lexemes[position].token
    }

    /// The index among the tokens of each directive that starts with `first`.
    pub(crate) fn directives(&self, first: Token<'a>) -> impl Iterator<Item = usize> {
        (0..self.lexed.lexemes.len()).filter(move |&position| self.token(position) == first)
    }

    pub(crate) fn line_of(&self, position: usize) -> u32 {
        self.lexed.lexemes[position].line
    }

    pub(crate) fn parser_at(&self, position: usize) -> Parser<'_, 'a> {
        Parser::new(&self.lexed.lexemes[position..])
    }

    /// The indices of the tokens that start within `span`.
    fn positions(&self, span: &Span) -> Span {
        let index = |offset| self.lexed.lexemes.partition_point(|each| each.span().start < offset);
        index(span.start)..index(span.end.max(span.start))
    }
}
