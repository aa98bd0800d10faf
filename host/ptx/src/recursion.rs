//! Finds recursive kernels, whose stack size ptxas cannot work out.

use std::collections::{BTreeSet, HashMap};

use crate::listing::Listing;
use crate::syntax::{Operand, Variable};

/// A kernel that reaches a function which may call itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recursion<'a> {
    /// The kernel's symbol.
    pub kernel: &'a str,
    /// The line of the PTX that closes the call cycle.
    pub line: u32,
}

/// What one function, or one table of pointers, refers to.
#[derive(Default)]
struct References<'a> {
    calls: Vec<Call<'a>>,
    /// The functions and variables whose addresses it takes.
    addresses: Vec<&'a str>,
}

struct Call<'a> {
    /// `None` for a call through a pointer.
    callee: Option<&'a str>,
    line: u32,
}

type Graph<'a> = HashMap<&'a str, References<'a>>;

impl<'a> Listing<'a> {
    /// Returns one entry for each kernel that may recurse. A call through a pointer may reach any function
    /// whose address the kernel can get.
    pub fn recursions(&self) -> Vec<Recursion<'a>> {
        let graph = self.graph();
        let kernels =
            self.functions().filter(|(function, _)| function.is_kernel && function.body.is_some());
        let recursion = |kernel| Some(Recursion { kernel, line: closing_line(kernel, &graph)? });
        kernels.filter_map(|(kernel, _)| recursion(kernel.name)).collect()
    }

    fn graph(&self) -> Graph<'a> {
        let Ok(module) = self.outline() else { return Graph::new() };
        let known = BTreeSet::from_iter(module.names());
        let mut graph = Graph::new();
        for variable in &module.variables {
            graph.entry(variable.name).or_default().addresses = held_by(variable);
        }
        for (function, span) in self.functions() {
            let own = graph.entry(function.name).or_default();
            for instruction in self.instructions_in(&span) {
                // The first name is the opcode.
                let names = self.names_in(&instruction.span).skip(1).map(|(name, _)| name);
                let mut names = names.filter(|name| known.contains(name));
                if instruction.opcode == "call" {
                    own.calls.push(Call { callee: names.next(), line: instruction.line });
                } else {
                    own.addresses.extend(names);
                }
            }
        }
        graph
    }
}

/// The names in its initial value.
fn held_by<'a>(variable: &Variable<'a>) -> Vec<&'a str> {
    let (mut names, mut pending) = (Vec::new(), Vec::from_iter(&variable.initializer));
    while let Some(value) = pending.pop() {
        match value {
            Operand::Name(name) | Operand::Generic(name) => names.push(*name),
            Operand::Offset(inner, _) | Operand::Mask(_, inner) => pending.push(inner),
            Operand::Vector(parts) => pending.extend(parts),
            _ => {}
        }
    }
    names
}

/// Every function that a pointer in `kernel` may lead to.
fn pointer_targets<'a>(kernel: &'a str, graph: &Graph<'a>) -> BTreeSet<&'a str> {
    let (mut targets, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![kernel]);
    while let Some(name) = pending.pop() {
        let Some(references) = graph.get(name).filter(|_| seen.insert(name)) else { continue };
        targets.extend(&references.addresses);
        pending.extend(&references.addresses);
        pending.extend(references.calls.iter().filter_map(|call| call.callee));
    }
    targets
}

/// A depth-first search with an explicit stack, since a chain of calls can be long.
fn closing_line<'a>(kernel: &'a str, graph: &Graph<'a>) -> Option<u32> {
    let targets = pointer_targets(kernel, graph);
    let callees_of = |name: &str| {
        let mut callees = Vec::new();
        for call in graph.get(name).into_iter().flat_map(|references| &references.calls) {
            match call.callee {
                Some(callee) => callees.push((callee, call.line)),
                None => callees.extend(targets.iter().map(|&callee| (callee, call.line))),
            }
        }
        callees.into_iter()
    };
    let (mut seen, mut path) = (BTreeSet::from([kernel]), vec![(kernel, callees_of(kernel))]);
    while let Some((_, rest)) = path.last_mut() {
        match rest.next() {
            None => _ = path.pop(),
            Some((name, _)) if seen.insert(name) => path.push((name, callees_of(name))),
            Some((name, line)) if path.iter().any(|&(earlier, _)| earlier == name) => {
                return Some(line);
            }
            Some(_) => {}
        }
    }
    None
}
