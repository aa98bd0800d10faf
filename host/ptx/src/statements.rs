//! Finds the instructions in any PTX, a fragment too, without needing to know its declarations.

use std::fmt;

use crate::edits::Span;
use crate::error::ParseError;
use crate::lex::{Lexed, Lexeme, Token};

/// An instruction as it stands in the text. Its opcode and its operands may be anything.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedInstruction<'a> {
    /// The line of its opcode, from 1.
    pub line: u32,
    /// From its opcode to its `;`.
    pub span: Span,
    /// Whether a predicate such as `@%p1` comes before the opcode.
    pub is_guarded: bool,
    /// The opcode: `ld` in `ld.global.u32`.
    pub opcode: &'a str,
    /// The modifiers: `global` and `u32` in `ld.global.u32`.
    pub modifiers: Vec<&'a str>,
    /// The index of its opcode among the tokens.
    pub(crate) position: usize,
}

/// Shows the opcode with its modifiers.
impl fmt::Display for ListedInstruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.opcode)?;
        self.modifiers.iter().try_for_each(|modifier| write!(f, ".{modifier}"))
    }
}

#[derive(Default)]
pub(crate) struct Statements<'a> {
    pub(crate) instructions: Vec<ListedInstruction<'a>>,
    /// The index of each directive or declaration among the tokens.
    pub(crate) directives: Vec<usize>,
    pub(crate) has_version: bool,
    /// The line of a declaration or a brace that is still open when the text ends.
    pub(crate) unfinished: Option<u32>,
    /// The first error. Scanning continues after it.
    pub(crate) problem: Option<ParseError>,
}

type Tokens<'t, 'a> = &'t [Lexeme<'a>];

pub(crate) fn split<'a>(lexed: &Lexed<'a>) -> Statements<'a> {
    use Token::{Dotted, End, Name, Number, Punct};

    let mut found = Statements { problem: lexed.problem.clone(), ..Statements::default() };
    let (mut position, mut open_braces, mut is_guarded) = (0, Vec::new(), false);
    loop {
        let rest = &lexed.lexemes[position..];
        let line = rest[0].line;
        let follows_guard = std::mem::take(&mut is_guarded);
        position += match [0, 1, 2].map(|ahead| rest.get(ahead).map_or(End, |each| each.token)) {
            [End, ..] => break,
            [Punct('{'), ..] => {
                open_braces.push(line);
                1
            }
            [Punct('}'), ..] => {
                if open_braces.pop().is_none() {
                    found.complain(line, format_args!("this `}}` closes nothing"));
                }
                1
            }
            [Punct(';'), ..] => 1,
            // The preprocessor's line markers.
            [Punct('#'), Name("line") | Number(_), _] => {
                rest.iter().take_while(|each| each.line == line && each.token != End).count()
            }
            [Name(_), Punct(':'), _] => 2,
            [Punct('@'), second @ Name(_), _] | [Punct('@'), second @ Punct('!'), Name(_)] => {
                is_guarded = true;
                if second == Punct('!') { 3 } else { 2 }
            }
            [Name(opcode), ..] => found.add_instruction(opcode, rest, position, follows_guard),
            [Dotted(name), second, _] => {
                found.directives.push(position);
                found.has_version |= name == "version" && matches!(second, Number(_));
                directive_len(name, rest).unwrap_or_else(|| {
                    found.unfinished = Some(line);
                    rest.len() - 1
                })
            }
            [first, ..] => {
                found.complain(line, format_args!("no statement starts with {first}"));
                1
            }
        };
    }
    found.unfinished = found.unfinished.or(open_braces.pop());
    found
}

impl<'a> Statements<'a> {
    fn complain(&mut self, line: u32, message: fmt::Arguments<'_>) {
        self.problem.get_or_insert_with(|| ParseError { line, message: message.to_string() });
    }

    /// Returns the instruction's number of tokens.
    fn add_instruction(
        &mut self,
        opcode: &'a str,
        tokens: Tokens<'_, 'a>,
        position: usize,
        is_guarded: bool,
    ) -> usize {
        let modifiers = tokens[1..].iter().map_while(|each| match each.token {
            Token::Dotted(modifier) => Some(modifier),
            _ => None,
        });
        let (line, modifiers) = (tokens[0].line, Vec::from_iter(modifiers));
        let start = 1 + modifiers.len();
        let mut len = start + operands_len(&tokens[start..]);
        if tokens[len].token == Token::Punct(';') {
            len += 1;
        } else {
            self.complain(line, format_args!("`{opcode}` has no `;` after it"));
        }
        let span = tokens[0].span().start..tokens[len - 1].span().end;
        self.instructions.push(ListedInstruction {
            line,
            span,
            is_guarded,
            opcode,
            modifiers,
            position,
        });
        len
    }
}

fn position(tokens: Tokens<'_, '_>, wanted: char) -> Option<usize> {
    tokens.iter().position(|each| each.token == Token::Punct(wanted))
}

/// Operands end at a `;`, or before what can only be the next statement, which would otherwise be missed.
fn operands_len<'a>(tokens: Tokens<'_, 'a>) -> usize {
    use Token::{Dotted, End, Name, Number, Punct};
    let mut previous = Punct(',');
    let is_end = |each: &Lexeme<'a>| {
        let was_whole =
            matches!(previous, Name(_) | Number(_) | Dotted(_) | Punct(']' | '}' | ')' | '@'));
        previous = each.token;
        matches!(each.token, Punct(';') | End) || was_whole && matches!(each.token, Name(_))
    };
    tokens.iter().position(is_end).unwrap_or_default()
}

/// The number of its tokens, up to the `;` or the body that follows it.
fn directive_len(name: &str, tokens: Tokens<'_, '_>) -> Option<usize> {
    match name {
        // These have no `;`, and end with the first token that cannot be an argument.
        "version" | "address_size" | "target" | "file" | "loc" => Some(
            1 + tokens.windows(2).position(|pair| !is_argument(pair[0].token, pair[1].token))?,
        ),
        "section" => Some(position(tokens, '}')? + 1),
        _ => {
            let end = tokens
                .iter()
                .position(|each| matches!(each.token, Token::Punct(';' | '{' | '=')))?;
            if tokens[end].token == Token::Punct('=') { position(tokens, ';') } else { Some(end) }
        }
    }
}

fn is_argument(previous: Token<'_>, token: Token<'_>) -> bool {
    use Token::{Dotted, Name, Number, Punct, Text};
    match token {
        Name(_) => matches!(previous, Punct(',') | Dotted("target") | Name("function_name")),
        _ => matches!(token, Number(_) | Text(_) | Punct(',' | '+')),
    }
}
