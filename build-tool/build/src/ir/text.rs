//! Brackets and quotes in IR.

/// For each byte, whether it is outside all brackets and quotes.
fn outside(text: &str) -> impl Iterator<Item = bool> {
    let (mut depth, mut quoted) = (0, false);
    text.bytes().map(move |byte| {
        // A quote inside a string is always written `\22`.
        match byte {
            b'"' => quoted = !quoted,
            b'(' | b'[' | b'{' | b'<' if !quoted => depth += 1,
            b')' | b']' | b'}' | b'>' if !quoted => depth -= 1,
            _ => {}
        }
        depth == 0 && !quoted
    })
}

/// The trimmed, non-empty parts between the `separator`s that are outside brackets and quotes.
pub(super) fn split(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let cuts = text
        .bytes()
        .zip(outside(text))
        .enumerate()
        .filter(move |&(_, (byte, outside))| outside && byte == separator);
    let mut start = 0;
    (cuts.map(|(index, _)| index).chain([text.len()]))
        .map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim())
        .filter(|part| !part.is_empty())
}

pub(crate) fn split_list(text: &str) -> impl Iterator<Item = &str> {
    split(text, b',')
}

/// Cuts `name(inside)`, whose name may be quoted.
pub(super) fn split_call(text: &str) -> Option<(&str, &str)> {
    let name_len = match text.strip_prefix('"') {
        Some(rest) => rest.find('"')? + 2,
        None => text.find('(')?,
    };
    let (name, rest) = text.split_at(name_len);
    Some((name, rest.strip_prefix('(')?.strip_suffix(')')?))
}

/// The value of a name or a string, quoted or not.
pub(super) fn unquote(text: &str) -> String {
    let mut rest = text.trim_matches('"').as_bytes();
    let mut bytes = Vec::with_capacity(rest.len());
    let hex = |digit: &u8| char::from(*digit).to_digit(16).unwrap_or(0) as u8;
    loop {
        let (byte, tail) = match rest {
            [b'\\', b'\\', tail @ ..] => (b'\\', tail),
            [b'\\', high, low, tail @ ..] => (hex(high) << 4 | hex(low), tail),
            [byte, tail @ ..] => (*byte, tail),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = tail;
    }
}

pub(crate) fn quote(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// The places of the names that follow `sigil`, which is `@` or `%`, each with its quotes if any.
pub(super) fn names(text: &str, sigil: u8) -> Vec<std::ops::Range<usize>> {
    let (bytes, mut names, mut index) = (text.as_bytes(), Vec::new(), 0);
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.$-".contains(byte);
    while index < bytes.len() {
        let start = index + usize::from(bytes[index] == sigil);
        let len = match bytes.get(start) {
            Some(b'"') => text[start + 1..].find('"').map_or(1, |len| len + 2),
            _ => bytes[start..].iter().take_while(is_name).count(),
        };
        names.extend((start > index).then_some(start..start + len));
        index = (start + len).max(index + 1);
    }
    names
}
