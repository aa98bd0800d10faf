//! A module's numbered metadata, most of which is debug information.

use std::collections::BTreeMap;

use smol_str::SmolStr;

use crate::code::Metadata;
use crate::name::NodeId;

/// `!7 = distinct value`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// Whether it stays apart from another node with the same value.
    pub is_distinct: bool,
    /// A tuple or a record.
    pub value: Metadata,
}

/// The nodes by their numbers. The methods that take a field's name are for records.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Nodes(pub BTreeMap<NodeId, Node>);

impl Nodes {
    /// The records of one kind, such as `DIFile`.
    pub fn of_kind(&self, wanted: &str) -> Vec<NodeId> {
        let is_wanted =
            |node: &Node| matches!(&node.value, Metadata::Record { kind, .. } if kind == wanted);
        self.0.iter().filter(|(_, node)| is_wanted(node)).map(|(&id, _)| id).collect()
    }

    /// Adds a distinct node. `value` is given its number.
    pub fn add_distinct(&mut self, value: impl FnOnce(NodeId) -> Metadata) -> NodeId {
        let id = NodeId(self.0.last_key_value().map_or(0, |(last, _)| last.0 + 1));
        self.0.insert(id, Node { is_distinct: true, value: value(id) });
        id
    }

    /// The value of a field.
    pub fn field(&self, id: NodeId, name: &str) -> Option<&Metadata> {
        let Metadata::Record { fields, .. } = &self.0.get(&id)?.value else { return None };
        fields.iter().find(|(key, _)| key.as_deref() == Some(name)).map(|(_, value)| value)
    }

    /// The node that a field names.
    pub fn link(&self, id: NodeId, name: &str) -> Option<NodeId> {
        match self.field(id, name)? {
            Metadata::Node(target) => Some(*target),
            _ => None,
        }
    }

    /// The text of a field.
    pub fn string(&self, id: NodeId, name: &str) -> Option<String> {
        match self.field(id, name)? {
            Metadata::String(bytes) => Some(String::from_utf8_lossy(bytes).into_owned()),
            _ => None,
        }
    }

    /// The number in a field, unless it is negative.
    pub fn number(&self, id: NodeId, name: &str) -> Option<usize> {
        match self.field(id, name)? {
            Metadata::Integer(number) => usize::try_from(*number).ok(),
            _ => None,
        }
    }

    /// Replaces the value of a field, or adds the field.
    pub fn set_field(&mut self, id: NodeId, name: &str, value: Metadata) {
        let Some(fields) = self.fields_mut(id) else { return };
        match fields.iter_mut().find(|(key, _)| key.as_deref() == Some(name)) {
            Some((_, old)) => *old = value,
            None => fields.push((Some(name.into()), value)),
        }
    }

    /// Removes a field, if the record has it.
    pub fn remove_field(&mut self, id: NodeId, name: &str) {
        if let Some(fields) = self.fields_mut(id) {
            fields.retain(|(key, _)| key.as_deref() != Some(name));
        }
    }

    fn fields_mut(&mut self, id: NodeId) -> Option<&mut Vec<(Option<SmolStr>, Metadata)>> {
        match &mut self.0.get_mut(&id)?.value {
            Metadata::Record { fields, .. } => Some(fields),
            _ => None,
        }
    }
}
