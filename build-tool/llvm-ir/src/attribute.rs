//! The attributes of functions, parameters and calls.

use crate::tokens::Tokens;
use crate::types::Type;

/// One attribute, or another keyword that stands among them, such as a calling convention.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribute {
    /// `noalias`
    Keyword(String),
    /// `align 4`
    Align(u64),
    /// `byval(T)`
    WithType(String, Type),
    /// `memory(argmem: read)`
    WithArguments(String, Tokens),
    /// `"key"="value"`, or `"key"` alone.
    Text(Vec<u8>, Option<Vec<u8>>),
    /// `#3`, which stands for those of [a group](crate::Module::attribute_groups).
    Group(u32),
}

impl Attribute {
    /// `noalias`, for example.
    pub fn keyword(name: &str) -> Self {
        Self::Keyword(name.to_owned())
    }

    /// `"key"="value"`
    pub fn text(key: &str, value: &str) -> Self {
        Self::Text(key.into(), Some(value.into()))
    }

    /// The keyword with which the attribute starts. `None` for a quoted key.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Keyword(name) | Self::WithType(name, _) | Self::WithArguments(name, _) => {
                Some(name)
            }
            Self::Align(_) => Some("align"),
            Self::Text(..) | Self::Group(_) => None,
        }
    }
}

/// Attributes, in the order in which they are written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes(pub Vec<Attribute>);

impl Attributes {
    /// Whether one of them has this keyword. It does not look into groups.
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|attribute| attribute.name() == Some(name))
    }

    /// Adds one after the others.
    pub fn push(&mut self, attribute: Attribute) {
        self.0.push(attribute);
    }

    /// Removes those with this keyword.
    pub fn remove(&mut self, name: &str) {
        self.0.retain(|attribute| attribute.name() != Some(name));
    }

    /// The number in `align 4`.
    pub fn align(&self) -> Option<u64> {
        self.0.iter().find_map(|attribute| match attribute {
            Attribute::Align(bytes) => Some(*bytes),
            _ => None,
        })
    }
}
