//! Finds the instructions in any PTX, a fragment too, without needing to know its declarations.

use crate::ParseError;
use crate::lex::{Token, tokenize};

/// An instruction, less its predicate and its operands.
pub(crate) struct Mnemonic<'a> {
    pub(crate) line: u32,
    pub(crate) opcode: &'a str,
    pub(crate) modifiers: Vec<&'a str>,
}

#[derive(Default)]
pub(crate) struct Statements<'a> {
    pub(crate) instructions: Vec<Mnemonic<'a>>,
    pub(crate) has_version: bool,
    /// The line of a declaration or a brace that the text ends within.
    pub(crate) unfinished: Option<u32>,
}

type Tokens<'t, 'a> = &'t [(Token<'a>, u32)];

pub(crate) fn split(text: &str) -> Result<Statements<'_>, ParseError> {
    use Token::{Dotted, End, Name, Punct};

    let tokens = tokenize(text)?;
    let (mut rest, mut found, mut open) = (&tokens[..], Statements::default(), Vec::new());
    loop {
        let (first, line) = rest[0];
        let taken = match rest {
            [(End, _)] => break,
            [(Punct('{'), _), ..] => {
                open.push(line);
                1
            }
            [(Punct('}'), _), ..] => {
                open.pop().ok_or_else(|| ParseError {
                    line,
                    message: "this `}` closes nothing".to_owned(),
                })?;
                1
            }
            [(Punct(';'), _), ..] => 1,
            // The preprocessor's line markers.
            [(Punct('#'), _), (Name("line") | Token::Number(_), _), ..] => {
                rest.iter().take_while(|&&(token, at)| at == line && token != End).count()
            }
            [(Name(_), _), (Punct(':'), _), ..] | [(Punct('@'), _), (Name(_), _), ..] => 2,
            [(Punct('@'), _), (Punct('!'), _), (Name(_), _), ..] => 3,
            [(Name(opcode), _), after @ ..] => {
                let modifiers = after.iter().map_while(|(token, _)| match token {
                    Dotted(modifier) => Some(*modifier),
                    _ => None,
                });
                let modifiers: Vec<_> = modifiers.collect();
                let start = 1 + modifiers.len();
                found.instructions.push(Mnemonic { line, opcode, modifiers });
                let missing =
                    || ParseError { line, message: format!("`{opcode}` has no `;` after it") };
                start + operands_len(&rest[start..]).ok_or_else(missing)?
            }
            [(Dotted(name), _), ..] => {
                found.has_version |= *name == "version" && matches!(rest[1].0, Token::Number(_));
                directive_len(name, rest).unwrap_or_else(|| {
                    found.unfinished = Some(line);
                    rest.len() - 1
                })
            }
            _ => {
                return Err(ParseError {
                    line,
                    message: format!("no statement starts with {first}"),
                });
            }
        };
        rest = &rest[taken..];
    }
    found.unfinished = found.unfinished.or(open.pop());
    Ok(found)
}

fn position(tokens: Tokens<'_, '_>, wanted: char) -> Option<usize> {
    tokens.iter().position(|(token, _)| *token == Token::Punct(wanted))
}

/// `None` if they run into what can only be the next statement, which would then go unseen.
fn operands_len(tokens: Tokens<'_, '_>) -> Option<usize> {
    use Token::{Dotted, Name, Number, Punct};
    let len = position(tokens, ';')?;
    let runs_on = tokens[..len].windows(2).any(|pair| {
        matches!(
            (pair[0].0, pair[1].0),
            (Name(_) | Number(_) | Dotted(_) | Punct(']' | '}' | ')' | '@'), Name(_))
        )
    });
    (!runs_on).then_some(len)
}

/// The number of its tokens, up to the `;` or the body that follows it.
fn directive_len(name: &str, tokens: Tokens<'_, '_>) -> Option<usize> {
    match name {
        // These have no `;`, and end with the first token that cannot be an argument.
        "version" | "address_size" | "target" | "file" | "loc" => {
            Some(1 + tokens.windows(2).position(|pair| !is_argument(pair[0].0, pair[1].0))?)
        }
        "section" => Some(position(tokens, '}')? + 1),
        _ => {
            let end = tokens
                .iter()
                .position(|(token, _)| matches!(token, Token::Punct(';' | '{' | '=')))?;
            if tokens[end].0 == Token::Punct('=') { position(tokens, ';') } else { Some(end) }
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
