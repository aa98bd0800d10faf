//! Numbered metadata, most of it debug information.

use std::collections::BTreeMap;
use std::fmt;

use camino::Utf8PathBuf;

use super::text;

/// The 7 of `!7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Id(u32);

impl Id {
    pub(super) fn parse(text: &str) -> Option<Self> {
        text.strip_prefix('!')?.parse().ok().map(Self)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "!{}", self.0)
    }
}

/// Each node as its text. Most are never looked at, so they are parsed on demand.
#[derive(Clone, Debug, Default)]
pub(crate) struct Metadata(pub(super) BTreeMap<Id, String>);

impl Metadata {
    /// The nodes of one kind, such as `DIFile`.
    pub(crate) fn of_kind(&self, kind: &str) -> Vec<Id> {
        self.0
            .keys()
            .copied()
            .filter(|&id| self.parts(id).is_some_and(|(head, _)| head.ends_with(kind)))
            .collect()
    }

    /// The nodes that `text` names, directly or not. What only looks like a name adds one too many.
    pub(super) fn reached_from(&self, text: &str) -> BTreeMap<Id, &str> {
        let (mut reached, mut pending) = (BTreeMap::new(), vec![text]);
        while let Some(text) = pending.pop() {
            let numbers = text
                .split('!')
                .skip(1)
                .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
            for id in numbers.map(Id) {
                if let Some(node) = self.0.get(&id)
                    && reached.insert(id, node.as_str()).is_none()
                {
                    pending.push(node);
                }
            }
        }
        reached
    }

    /// What comes before the brackets, and what is in them.
    fn parts(&self, id: Id) -> Option<(&str, &str)> {
        text::split_call(self.0.get(&id)?)
    }

    pub(crate) fn field(&self, id: Id, name: &str) -> Option<&str> {
        text::split(self.parts(id)?.1, b',')
            .find_map(|field| field.strip_prefix(name)?.strip_prefix(": "))
    }

    pub(crate) fn link(&self, id: Id, name: &str) -> Option<Id> {
        Id::parse(self.field(id, name)?)
    }

    pub(crate) fn string(&self, id: Id, name: &str) -> Option<String> {
        self.field(id, name).map(text::unquote)
    }

    pub(crate) fn number(&self, id: Id, name: &str) -> Option<usize> {
        self.field(id, name)?.parse().ok()
    }

    /// Replaces a field, or with `None` removes it.
    pub(crate) fn set_field(&mut self, id: Id, name: &str, value: Option<&str>) {
        let Some((head, fields)) = self.parts(id) else { return };
        let new = value.map(|value| format!("{name}: {value}"));
        let others =
            text::split(fields, b',').filter(|field| field.split(':').next() != Some(name));
        let text =
            format!("{head}({})", others.chain(new.as_deref()).collect::<Vec<_>>().join(", "));
        self.0.insert(id, text);
    }

    /// The path of a `DIFile`.
    pub(crate) fn path(&self, file: Id) -> Option<Utf8PathBuf> {
        Some(
            Utf8PathBuf::from(self.string(file, "directory")?).join(self.string(file, "filename")?),
        )
    }

    /// The `DIFile` of a scope or of a `DILocation`.
    pub(crate) fn file_of(&self, node: Id) -> Option<Id> {
        self.link(node, "file").or_else(|| self.link(self.link(node, "scope")?, "file"))
    }
}
