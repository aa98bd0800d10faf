//! Enough of Zig's tokens to tell code from comments and strings. Any bytes tokenize.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier, a keyword, a number, `@builtin` or `@"name"`.
    Word,
    /// `"text"`
    Text,
    /// `/// …`
    Doc,
    /// `//! …`
    FileDoc,
    /// One byte of punctuation, a character, or a line of a multiline string.
    Other,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) span: Range<usize>,
}

pub(super) fn tokenize(source: &[u8]) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut start = if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    while start < source.len() {
        let rest = &source[start..];
        let line = || rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        let (kind, len) = match rest {
            [b'/', b'/', b'!', ..] => (Some(Kind::FileDoc), line()),
            [b'/', b'/', b'/', after @ ..] if !after.starts_with(b"/") => (Some(Kind::Doc), line()),
            [b'/', b'/', ..] => (None, line()),
            [b'\\', b'\\', ..] => (Some(Kind::Other), line()),
            [b'"', ..] => (Some(Kind::Text), quoted_len(rest)),
            [b'\'', ..] => (Some(Kind::Other), quoted_len(rest)),
            [b'@', b'"', ..] => (Some(Kind::Word), 1 + quoted_len(&rest[1..])),
            [first, after @ ..] if *first == b'@' || is_word_byte(*first) => {
                (Some(Kind::Word), 1 + after.iter().take_while(|&&byte| is_word_byte(byte)).count())
            }
            [first, ..] if first.is_ascii_whitespace() => (None, 1),
            _ => (Some(Kind::Other), 1),
        };
        tokens.extend(kind.map(|kind| Token { kind, span: start..start + len }));
        start += len;
    }
    tokens
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Up to the closing quote, or else the end of the line.
fn quoted_len(text: &[u8]) -> usize {
    let mut len = 1;
    while let Some(&byte) = text.get(len).filter(|&&byte| byte != b'\n') {
        len += if byte == b'\\' { 2 } else { 1 };
        if byte == text[0] {
            break;
        }
    }
    len.min(text.len())
}

/// What the inside of a Zig string stands for.
pub fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let mut chars = escape.chars();
        let letter = chars.next().unwrap_or('\\');
        rest = chars.as_str();
        let hex = |digits| u32::from_str_radix(digits, 16).ok();
        if letter == 'x'
            && let Some(byte) = rest.get(..2).and_then(hex)
        {
            bytes.push(byte as u8);
            rest = &rest[2..];
            continue;
        }
        let character = match (letter, rest.strip_prefix('{').and_then(|rest| rest.split_once('}')))
        {
            ('u', Some((digits, after))) => {
                rest = after;
                hex(digits).and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            ('n', _) => '\n',
            ('r', _) => '\r',
            ('t', _) => '\t',
            _ => letter,
        };
        bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

#[test]
fn unescapes_every_form() {
    assert_eq!(unescape(r#"a\\b\"\n\xc3\xa9\u{1F600}\x"#), "a\\b\"\né😀x");
}
