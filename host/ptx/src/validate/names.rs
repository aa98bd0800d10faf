//! What each name stands for, where it is used.

use std::collections::HashMap;

use crate::syntax::{Function, Variable};
use crate::types::Type;

#[derive(Clone, Copy)]
pub(super) enum Symbol<'m, 'a> {
    Variable(&'m Variable<'a>),
    /// One of a function's own parameters.
    Parameter(&'m Variable<'a>),
    Function(&'m Function<'a>),
    Label,
    Special {
        ty: Type,
        has_axes: bool,
    },
}

/// Nested scopes, the module's first.
#[derive(Default)]
pub(super) struct Names<'m, 'a>(Vec<Scope<'m, 'a>>);

#[derive(Default)]
struct Scope<'m, 'a> {
    single: HashMap<&'a str, Symbol<'m, 'a>>,
    /// `%r<5>`, by its `%r`.
    numbered: HashMap<&'a str, &'m Variable<'a>>,
}

impl<'m, 'a> Names<'m, 'a> {
    pub(super) fn enter(&mut self) {
        self.0.push(Scope::default());
    }

    pub(super) fn leave(&mut self) {
        self.0.pop();
    }

    /// Returns whatever already had that name in the innermost scope.
    pub(super) fn declare(
        &mut self,
        name: &'a str,
        symbol: Symbol<'m, 'a>,
    ) -> Option<Symbol<'m, 'a>> {
        let scope = self.0.last_mut()?;
        if let Symbol::Variable(variable @ Variable { count: Some(_), .. }) = symbol {
            return scope.numbered.insert(name, variable).map(Symbol::Variable);
        }
        let earlier = scope.find(name);
        scope.single.insert(name, symbol);
        earlier
    }

    pub(super) fn find(&self, name: &str) -> Option<Symbol<'m, 'a>> {
        self.0.iter().rev().find_map(|scope| scope.find(name)).or_else(|| special_register(name))
    }
}

impl<'m, 'a> Scope<'m, 'a> {
    fn find(&self, name: &str) -> Option<Symbol<'m, 'a>> {
        let in_range = || {
            let (prefix, number) = numbered(name)?;
            self.numbered.get(prefix).copied().filter(|range| Some(number) < range.count)
        };
        self.single.get(name).copied().or_else(|| in_range().map(Symbol::Variable))
    }
}

fn numbered(name: &str) -> Option<(&str, u32)> {
    let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((prefix, name[prefix.len()..].parse().ok()?))
}

fn special_register<'m, 'a>(name: &str) -> Option<Symbol<'m, 'a>> {
    let name = name.strip_prefix('%')?;
    let scalar = |ty| Some(Symbol::Special { ty, has_axes: false });
    match name {
        "tid" | "ntid" | "ctaid" | "nctaid" | "clusterid" | "nclusterid" | "cluster_ctaid"
        | "cluster_nctaid" => Some(Symbol::Special { ty: Type::U32, has_axes: true }),
        "laneid" | "warpid" | "nwarpid" | "smid" | "nsmid" | "clock" | "clock_hi"
        | "cluster_ctarank" | "cluster_nctarank" | "lanemask_eq" | "lanemask_le"
        | "lanemask_lt" | "lanemask_ge" | "lanemask_gt" | "globaltimer_lo" | "globaltimer_hi"
        | "total_smem_size" | "aggr_smem_size" | "dynamic_smem_size" => scalar(Type::U32),
        "gridid" | "clock64" | "globaltimer" | "current_graph_exec" => scalar(Type::U64),
        "is_explicit_cluster" => scalar(Type::Pred),
        _ if name.starts_with("reserved_smem_offset_") => scalar(Type::B32),
        _ => match (numbered(name.trim_end_matches("_64"))?, name.ends_with("_64")) {
            (("envreg", ..32), false) => scalar(Type::B32),
            (("pm", ..8), is_wide) => scalar(if is_wide { Type::U64 } else { Type::U32 }),
            _ => None,
        },
    }
}
