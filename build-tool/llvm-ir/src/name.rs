//! Names. Each kind has its own type, and is compared only as a whole.

use std::borrow::Cow;

/// What follows a `@` or a `%`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Name {
    /// A value with no name of its own, such as `%7`. That is not `%"7"`.
    Numbered(u32),
    /// Any bytes, without quotes or escapes.
    Named(Vec<u8>),
}

/// The name of a function, a global variable or an alias: `@name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub Name);

/// The name of a parameter, an instruction's result or a block: `%name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Local(pub Name);

/// The name of a struct type: `%name`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeName(pub Name);

/// The number of a metadata node: `!7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl Name {
    /// The name with exactly this text.
    pub fn new(text: &str) -> Self {
        Self::Named(text.as_bytes().to_vec())
    }

    /// Its text, unless it is a number or not UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Numbered(_) => None,
            Self::Named(bytes) => str::from_utf8(bytes).ok(),
        }
    }

    /// Its text, for a message.
    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Numbered(number) => number.to_string().into(),
            Self::Named(bytes) => String::from_utf8_lossy(bytes),
        }
    }
}

impl Symbol {
    /// The symbol with exactly this text.
    pub fn new(text: &str) -> Self {
        Self(Name::new(text))
    }

    /// Whether this is its whole name.
    pub fn is(&self, text: &str) -> bool {
        matches!(&self.0, Name::Named(bytes) if bytes == text.as_bytes())
    }
}

impl Local {
    /// The local with exactly this text.
    pub fn new(text: &str) -> Self {
        Self(Name::new(text))
    }
}
