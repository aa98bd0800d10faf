//! Visits every name, value and attribute within something, so that an edit misses none.

use crate::attribute::{Attribute, Attributes};
use crate::code::{
    Argument, Attachments, Call, Callee, CompareExchange, Instruction, Metadata, Operand,
    Operation, Value,
};
use crate::module::{Alias, Block, Function, Global, Module, Parameter};
use crate::name::{Local, NodeId, Symbol, TypeName};
use crate::tokens::{Piece, Tokens};
use crate::types::{AddressSpace, Type};

/// What a walk visits. A name is visited both where it is defined and where it is used.
#[expect(missing_docs, reason = "each variant is named for its type")]
pub enum Part<'a> {
    Symbol(&'a mut Symbol),
    Local(&'a mut Local),
    TypeName(&'a mut TypeName),
    Node(&'a mut NodeId),
    AddressSpace(&'a mut AddressSpace),
    /// The walk then goes on into the value, as the visitor has left it.
    Value(&'a mut Value),
}

type Visitor<'v> = dyn FnMut(Part<'_>) + 'v;

/// A piece of IR whose parts can be visited.
pub trait Walk {
    /// Calls `visit` on each part, however deep.
    fn walk(&mut self, visit: &mut Visitor<'_>);

    /// The symbols in it.
    fn symbols(&self) -> Vec<Symbol>
    where
        Self: Clone,
    {
        let mut symbols = Vec::new();
        self.clone().walk(&mut |part| {
            if let Part::Symbol(symbol) = part {
                symbols.push(symbol.clone());
            }
        });
        symbols
    }

    /// The values and the blocks that it names, once for each time.
    fn locals(&self) -> Vec<Local>
    where
        Self: Clone,
    {
        let mut locals = Vec::new();
        self.clone().walk(&mut |part| {
            if let Part::Local(local) = part {
                locals.push(local.clone());
            }
        });
        locals
    }
}

/// Walks each of several things of different types.
macro_rules! each {
    ($visit:ident: $($part:expr),+) => {{ $($part.walk($visit);)+ }};
}

/// A pattern with no `..` makes a new field a compile error here, until it is walked or left out.
macro_rules! walk_fields {
    ($($ty:ident { $($field:ident),+ $(; skip $($skipped:ident),+)? })+) => {$(
        impl Walk for $ty {
            fn walk(&mut self, visit: &mut Visitor<'_>) {
                let Self { $($field,)+ $($($skipped: _,)+)? } = self;
                each!(visit: $($field),+);
            }
        }
    )+};
}

macro_rules! walk_leaves {
    ($($ty:ident => $part:ident,)+) => {$(
        impl Walk for $ty {
            fn walk(&mut self, visit: &mut Visitor<'_>) {
                visit(Part::$part(self));
            }
        }
    )+};
}

walk_leaves! {
    Symbol => Symbol,
    Local => Local,
    TypeName => TypeName,
    NodeId => Node,
    AddressSpace => AddressSpace,
}

walk_fields! {
    Global {
        symbol, qualifiers, space, ty, initializer, extras, attachments;
        skip linkage, is_externally_initialized, is_constant, align
    }
    Alias { symbol, qualifiers, target; skip linkage }
    Function {
        prefix, result, symbol, params, attributes, extras, attachments, blocks;
        skip linkage, is_variadic
    }
    Parameter { ty, attributes, name }
    Block { label, instructions }
    Instruction { result, operation, attachments }
    Argument { operand, attributes }
    CompareExchange { pointer, expected, new; skip is_weak, access, on_failure }
    Operand { ty, value }
}

impl Walk for Module {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        each!(visit: self.types, self.globals, self.aliases, self.functions);
        for attributes in self.attribute_groups.values_mut() {
            attributes.walk(visit);
        }
        for (_, value) in &mut self.named_metadata {
            value.walk(visit);
        }
        for node in self.nodes.0.values_mut() {
            node.value.walk(visit);
        }
    }
}

impl Walk for Operation {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        match self {
            Self::Binary { left, right, .. } | Self::Compare { left, right, .. } => {
                each!(visit: left, right)
            }
            Self::Negate { value, .. } | Self::Freeze(value) => value.walk(visit),
            Self::Cast { value, to, .. } => each!(visit: value, to),
            Self::Select { condition, if_true, if_false, .. } => {
                each!(visit: condition, if_true, if_false)
            }
            Self::Phi { ty, incoming, .. } => each!(visit: ty, incoming),
            Self::Call(call) => call.walk(visit),
            Self::Alloca { ty, count, space, .. } => each!(visit: ty, count, space),
            Self::Load { ty, pointer, .. } => each!(visit: ty, pointer),
            Self::Store { value, pointer, .. } | Self::AtomicUpdate { pointer, value, .. } => {
                each!(visit: pointer, value)
            }
            Self::CompareExchange(exchange) => exchange.walk(visit),
            Self::ElementPointer { ty, base, indices, .. } => each!(visit: ty, base, indices),
            Self::ExtractValue { aggregate, .. } => aggregate.walk(visit),
            Self::InsertValue { aggregate, value, .. } => each!(visit: aggregate, value),
            Self::ExtractElement { vector, index } => each!(visit: vector, index),
            Self::InsertElement { vector, value, index } => each!(visit: vector, value, index),
            Self::Shuffle { first, second, mask } => each!(visit: first, second, mask),
            Self::Return(value) => value.walk(visit),
            Self::Jump(target) => target.walk(visit),
            Self::Branch { condition, if_true, if_false } => {
                each!(visit: condition, if_true, if_false)
            }
            Self::Switch { value, default, cases } => each!(visit: value, default, cases),
            Self::IndirectJump { address, targets } => each!(visit: address, targets),
            Self::DebugRecord { arguments, .. } => arguments.walk(visit),
            Self::Other { rest, .. } => rest.walk(visit),
            Self::Fence(_) | Self::Unreachable => {}
        }
    }
}

impl Walk for Call {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        each!(visit: self.prefix, self.ty);
        if let Callee::Value(value) = &mut self.callee {
            value.walk(visit);
        }
        each!(visit: self.arguments, self.attributes);
        for (_, operands) in &mut self.bundles {
            operands.walk(visit);
        }
    }
}

impl Walk for Value {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        visit(Part::Value(self));
        match self {
            Self::Local(local) => local.walk(visit),
            Self::Symbol(symbol) => symbol.walk(visit),
            Self::Array(items) | Self::Vector(items) | Self::Struct { fields: items, .. } => {
                items.walk(visit)
            }
            Self::Splat(lane) => lane.walk(visit),
            Self::BlockAddress(address) => address.walk(visit),
            Self::Expression(operation) => operation.walk(visit),
            Self::Metadata(metadata) => metadata.walk(visit),
            Self::Bool(_) | Self::Integer(_) | Self::WideInteger(_) | Self::Float(_) => {}
            Self::Null | Self::NoToken | Self::Undef | Self::Poison | Self::Zero => {}
            Self::Bytes(_) => {}
        }
    }
}

impl Walk for Type {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        match self {
            Self::Pointer(space) => space.walk(visit),
            Self::Vector { element, .. } | Self::Array { element, .. } => element.walk(visit),
            Self::Struct { fields, .. } => fields.walk(visit),
            Self::Named(name) => name.walk(visit),
            Self::Function { result, params, .. } => each!(visit: result, params),
            Self::Void | Self::Integer(_) | Self::Float(_) => {}
            Self::Opaque | Self::Label | Self::Metadata | Self::Token => {}
        }
    }
}

impl Walk for Metadata {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        match self {
            Self::Node(id) => id.walk(visit),
            Self::Value(operand) => operand.walk(visit),
            Self::Tuple(items) => items.walk(visit),
            Self::Record { fields, .. } => {
                for (_, value) in fields {
                    value.walk(visit);
                }
            }
            Self::Text(_) | Self::String(_) | Self::Integer(_) | Self::Word(_) => {}
        }
    }
}

impl Walk for Attachments {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        self.debug.walk(visit);
        for (_, node) in &mut self.others {
            node.walk(visit);
        }
    }
}

impl Walk for Attributes {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        for attribute in &mut self.0 {
            match attribute {
                Attribute::WithType(_, ty) => ty.walk(visit),
                Attribute::WithArguments(_, tokens) => tokens.walk(visit),
                _ => {}
            }
        }
    }
}

impl Walk for Tokens {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        for piece in &mut self.0 {
            match piece {
                Piece::Symbol(symbol) => symbol.walk(visit),
                Piece::Local(local) => local.walk(visit),
                Piece::Node(id) => id.walk(visit),
                Piece::AddressSpace(space) => space.walk(visit),
                Piece::Space | Piece::Verbatim(_) => {}
            }
        }
    }
}

impl<T: Walk> Walk for Vec<T> {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        for item in self {
            item.walk(visit);
        }
    }
}

impl<T: Walk> Walk for Option<T> {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        if let Some(item) = self {
            item.walk(visit);
        }
    }
}

impl<A: Walk, B: Walk> Walk for (A, B) {
    fn walk(&mut self, visit: &mut Visitor<'_>) {
        each!(visit: self.0, self.1);
    }
}
