//! Splits PTX into tokens, dropping both kinds of comment.

use std::fmt;

use crate::edits::Span;
use crate::error::{MAX_BYTES, ParseError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Name(&'a str),
    /// A word after a dot: a directive, a modifier or a type.
    Dotted(&'a str),
    Number(&'a str),
    /// What stands between quotes, escapes untouched.
    Text(&'a str),
    Punct(char),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(word) | Self::Number(word) => write!(f, "`{word}`"),
            Self::Dotted(word) => write!(f, "`.{word}`"),
            Self::Text(_) => f.write_str("a string"),
            Self::Punct(c) => write!(f, "`{}`", c.escape_debug()),
            Self::End => f.write_str("the end of the text"),
        }
    }
}

/// A token, and where it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme<'a> {
    pub(crate) token: Token<'a>,
    pub(crate) line: u32,
    start: u32,
    end: u32,
}

impl Lexeme<'_> {
    pub(crate) fn span(&self) -> Span {
        self.start as usize..self.end as usize
    }
}

/// The lexer's output for a text.
#[derive(Default)]
pub(crate) struct Lexed<'a> {
    /// The last is [`Token::End`].
    pub(crate) lexemes: Vec<Lexeme<'a>>,
    /// The comments that start with `//`.
    pub(crate) line_comments: Vec<Span>,
    /// The first error. Lexing continues after it.
    pub(crate) problem: Option<ParseError>,
}

pub(crate) fn tokenize(text: &str) -> Lexed<'_> {
    if text.len() > MAX_BYTES {
        let message = format!("the text is larger than {} MiB", MAX_BYTES >> 20);
        return Lexed { problem: Some(ParseError { line: 1, message }), ..tokenize("") };
    }
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (mut line, mut lexed) = (1, Lexed::default());
    let last_comment_end = text.rfind("*/");
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        // The rest of that line is dropped.
        let mut unclosed = |what| {
            let message = format!("this {what} is never closed");
            lexed.problem.get_or_insert(ParseError { line, message });
            (Some(Token::Punct(first)), rest.find('\n').unwrap_or(rest.len()))
        };
        let (token, len) = match first {
            _ if first.is_ascii_whitespace() => (None, 1),
            '/' if rest.starts_with("//") => {
                let len = rest.find('\n').unwrap_or(rest.len());
                lexed.line_comments.push(start..start + len);
                (None, len)
            }
            '/' if rest.starts_with("/*") && last_comment_end >= Some(start + 2) => {
                (None, rest[2..].find("*/").map_or(rest.len(), |len| len + 4))
            }
            '/' if rest.starts_with("/*") => unclosed("comment"),
            '"' => match text_len(&rest[1..]) {
                Some(len) => (Some(Token::Text(&rest[1..=len])), len + 2),
                None => unclosed("string"),
            },
            '.' if rest[1..].starts_with(is_word_char) => {
                let len = dotted_len(&rest[1..]);
                (Some(Token::Dotted(&rest[1..=len])), len + 1)
            }
            '0'..='9' => {
                let len = number_len(rest);
                (Some(Token::Number(&rest[..len])), len)
            }
            _ if first == '%' || is_word_char(first) => {
                let len = 1 + word_len(&rest[1..]);
                (Some(Token::Name(&rest[..len])), len)
            }
            _ => (Some(Token::Punct(first)), first.len_utf8()),
        };
        match token {
            Some(token) => {
                let (start, end) = (start as u32, (start + len) as u32);
                lexed.lexemes.push(Lexeme { token, line, start, end });
            }
            None => line += rest[..len].matches('\n').count() as u32,
        }
        rest = &rest[len..];
    }
    let end = text.len() as u32;
    lexed.lexemes.push(Lexeme { token: Token::End, line, start: end, end });
    lexed
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

fn word_len(text: &str) -> usize {
    text.find(|c| !is_word_char(c)).unwrap_or(text.len())
}

/// Includes qualifiers, as in `L2::evict_last`.
fn dotted_len(text: &str) -> usize {
    let mut len = word_len(text);
    while text[len..].starts_with("::") {
        len += 2 + word_len(&text[len + 2..]);
    }
    len
}

fn number_len(text: &str) -> usize {
    let mut len = word_len(text);
    if text[len..].starts_with('.') {
        len += 1 + word_len(&text[len + 1..]);
    }
    let is_decimal = text[..len - 1].bytes().all(|b| b.is_ascii_digit() || b == b'.');
    if is_decimal && text[..len].ends_with(['e', 'E']) && text[len..].starts_with(['+', '-']) {
        len += 1 + word_len(&text[len + 1..]);
    }
    len
}

/// A string must end on the line where it starts.
fn text_len(text: &str) -> Option<usize> {
    let mut escaped = false;
    text.bytes().take_while(|&byte| byte != b'\n').position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })
}
