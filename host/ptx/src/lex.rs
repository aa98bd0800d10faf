//! Splits PTX into tokens, dropping both kinds of comment.

use std::fmt;

use crate::{MAX_BYTES, ParseError};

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

/// Each token with its line, closed by [`Token::End`].
pub(crate) fn tokenize(text: &str) -> Result<Vec<(Token<'_>, u32)>, ParseError> {
    if text.len() > MAX_BYTES {
        return Err(ParseError {
            line: 1,
            message: format!("the text is larger than {} MiB", MAX_BYTES >> 20),
        });
    }
    let mut rest = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut line = 1u32;
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let unclosed = |what| ParseError { line, message: format!("this {what} is never closed") };
        let (token, len) = match first {
            _ if first.is_ascii_whitespace() => (None, 1),
            '/' if rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            '/' if rest.starts_with("/*") => {
                (None, rest[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4)
            }
            '"' => {
                let len = text_len(&rest[1..]).ok_or_else(|| unclosed("string"))?;
                (Some(Token::Text(&rest[1..=len])), len + 2)
            }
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
        tokens.extend(token.map(|token| (token, line)));
        line = line.saturating_add(rest[..len].matches('\n').count() as u32);
        rest = &rest[len..];
    }
    tokens.push((Token::End, line));
    Ok(tokens)
}

fn is_word_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$'
}

fn word_len(text: &str) -> usize {
    text.find(|c| !is_word_char(c)).unwrap_or(text.len())
}

/// Takes in qualifiers, as in `L2::evict_last`.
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

fn text_len(text: &str) -> Option<usize> {
    let mut escaped = false;
    text.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    })
}
