//! Edits that reach through a whole function or module.

use std::collections::{BTreeMap, HashSet};

use crate::builder::Builder;
use crate::code::Instruction;
use crate::module::{Function, Module};
use crate::name::{Local, NodeId, Symbol};
use crate::walk::{Part, Walk};

impl Function {
    /// Makes the body use `new` wherever it used the parameter `old`.
    pub fn replace_parameter(&mut self, old: &Local, new: &Local) {
        self.blocks.walk(&mut |part| {
            if let Part::Local(local) = part
                && local == old
            {
                *local = new.clone();
            }
        });
    }
}

impl Module {
    /// Calls [`Function::edit`] on each function. `edit` also gets the module, without its functions.
    pub fn edit<E>(
        &mut self,
        mut edit: impl FnMut(&mut Instruction, &mut Builder, &Self) -> Result<(), E>,
    ) -> Result<(), E> {
        self.edit_functions(|function, module| {
            function.edit(|instruction, builder| edit(instruction, builder, module))
        })
    }

    /// Calls `edit` on each function. It also gets the module, without its functions.
    pub fn edit_functions<E>(
        &mut self,
        mut edit: impl FnMut(&mut Function, &Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut functions = std::mem::take(&mut self.functions);
        for function in &mut functions {
            edit(function, self)?;
        }
        self.functions = functions;
        Ok(())
    }

    /// Writes `new` wherever `old` stands.
    pub fn replace_symbol(&mut self, old: &Symbol, new: &Symbol) {
        self.walk(&mut |part| {
            if let Part::Symbol(symbol) = part
                && symbol == old
            {
                *symbol = new.clone();
            }
        });
    }

    /// Adds the types, globals and functions of `other`, except those whose names are taken here.
    /// They must name no attribute group and no metadata, since those are numbered for each module.
    pub fn merge(&mut self, mut other: Self) {
        let globals = self.globals.iter().map(|global| &global.symbol);
        let functions = self.functions.iter().map(|function| &function.symbol);
        let taken: HashSet<_> = globals.chain(functions).collect();
        other.globals.retain(|global| !taken.contains(&global.symbol));
        other.functions.retain(|function| !taken.contains(&function.symbol));
        other.types.retain(|(name, _)| self.types.iter().all(|(taken, _)| taken != name));
        self.types.extend(other.types);
        self.globals.extend(other.globals);
        self.functions.extend(other.functions);
    }

    /// Drops the metadata nodes that nothing else in the module leads to.
    pub fn remove_unused_nodes(&mut self) {
        let mut unseen = std::mem::take(&mut self.nodes.0);
        let mut pending = Vec::new();
        push_nodes(self, &mut pending);
        let mut used = BTreeMap::new();
        while let Some(id) = pending.pop() {
            if let Some(mut node) = unseen.remove(&id) {
                push_nodes(&mut node.value, &mut pending);
                used.insert(id, node);
            }
        }
        self.nodes.0 = used;
    }
}

fn push_nodes(holder: &mut impl Walk, found: &mut Vec<NodeId>) {
    holder.walk(&mut |part| {
        if let Part::Node(id) = part {
            found.push(*id);
        }
    });
}
