//! Cuts IR into tokens.

/// Each text is as it was written, but without its sigil. A quoted name keeps its quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token<'a> {
    /// A keyword, or the bare name of a label.
    Word(&'a str),
    /// It starts with a digit or a minus.
    Number(&'a str),
    /// With its quotes.
    String(&'a str),
    /// After `@`.
    Global(&'a str),
    /// After `%`.
    Local(&'a str),
    /// After `!`: a number or a word.
    Metadata(&'a str),
    /// After `#`: a number or a word.
    Hash(&'a str),
    /// Any other character. A quote here is one that is never closed.
    Punct(char),
    /// One or more line ends, with the comments among them.
    Newline,
    End,
}

/// A token and where it is in the text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme<'a> {
    pub(crate) token: Token<'a>,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

/// The first token at or after `position`.
pub(crate) fn next(text: &str, position: usize) -> Lexeme<'_> {
    let bytes = text.as_bytes();
    let mut start = position;
    while start < bytes.len() && matches!(bytes[start], b' ' | b'\t' | b'\r') {
        start += 1;
    }
    if start == bytes.len() {
        return Lexeme { token: Token::End, start, end: start };
    }

    let after = start + 1;
    let (token, end) = match bytes[start] {
        b'\n' | b';' => (Token::Newline, blank_end(text, start)),
        b'"' if let Some(end) = string_end(text, start) => (Token::String(&text[start..end]), end),
        b'@' if let Some(end) = name_end(text, after) => (Token::Global(&text[after..end]), end),
        b'%' if let Some(end) = name_end(text, after) => (Token::Local(&text[after..end]), end),
        b'!' if let Some(end) = word_end(bytes, after) => (Token::Metadata(&text[after..end]), end),
        b'#' if let Some(end) = word_end(bytes, after) => (Token::Hash(&text[after..end]), end),
        b'0'..=b'9' | b'-' => {
            let end = number_end(bytes, start);
            (Token::Number(&text[start..end]), end)
        }
        _ if let Some(end) = word_end(bytes, start) => (Token::Word(&text[start..end]), end),
        _ => {
            let character = text[start..].chars().next().unwrap_or_default();
            (Token::Punct(character), start + character.len_utf8())
        }
    };
    Lexeme { token, start, end }
}

fn word_end(bytes: &[u8], start: usize) -> Option<usize> {
    let mut end = start;
    while end < bytes.len()
        && matches!(bytes[end], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-')
    {
        end += 1;
    }
    if end > start { Some(end) } else { None }
}

/// A number is lexed like a word, except for the plus in `1.0e+00`.
fn number_end(bytes: &[u8], start: usize) -> usize {
    let end = word_end(bytes, start).unwrap_or(start);
    match bytes.get(end) {
        Some(b'+') => word_end(bytes, end + 1).unwrap_or(end),
        _ => end,
    }
}

/// A quote inside a string is always written `\22`.
fn string_end(text: &str, start: usize) -> Option<usize> {
    Some(start + 2 + text[start..].strip_prefix('"')?.find('"')?)
}

fn name_end(text: &str, start: usize) -> Option<usize> {
    word_end(text.as_bytes(), start).or_else(|| string_end(text, start))
}

fn blank_end(text: &str, mut end: usize) -> usize {
    loop {
        match text.as_bytes().get(end) {
            Some(b' ' | b'\t' | b'\r' | b'\n') => end += 1,
            Some(b';') => end = text[end..].find('\n').map_or(text.len(), |len| end + len),
            _ => return end,
        }
    }
}

/// The bytes that a string stands for. `quoted` is a [`Token::String`].
pub(crate) fn unquote(quoted: &str) -> Vec<u8> {
    let inside = &quoted[1..quoted.len() - 1];
    if !inside.contains('\\') {
        return inside.as_bytes().to_vec();
    }
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let (mut rest, mut bytes) = (inside.as_bytes(), Vec::with_capacity(inside.len()));
    loop {
        let (byte, tail) = match rest {
            [b'\\', b'\\', tail @ ..] => (b'\\', tail),
            [b'\\', high, low, tail @ ..]
                if let Some((high, low)) = digit(high).zip(digit(low)) =>
            {
                ((high << 4 | low) as u8, tail)
            }
            [byte, tail @ ..] => (*byte, tail),
            [] => return bytes,
        };
        bytes.push(byte);
        rest = tail;
    }
}
