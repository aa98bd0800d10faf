//! What the names inside a function stand for.

use std::collections::HashMap;
use std::ops::Range;

use zigkernel_ptx::Type;

use super::Register;

#[derive(Clone)]
pub(super) enum Symbol {
    Register(Register),
    Label(usize),
    BranchTargets(Vec<usize>),
    Function(usize),
    /// A function that is declared, but not defined.
    Undefined,
    /// An address.
    Global(u64),
    /// A region.
    Shared(usize),
    /// Offsets in the stack frame's locals, in its call area, and among the kernel's arguments.
    Local(u32),
    CallSlot(Range<u32>),
    KernelParam(u32),
}

#[derive(Default)]
struct Scope<'a> {
    symbols: HashMap<&'a str, Symbol>,
    /// Registers that are declared but not yet used, by name or by prefix and count.
    declared: HashMap<&'a str, (Option<u32>, Type)>,
}

/// Nested scopes. A register gets its row when it is first used, since many never are.
#[derive(Default)]
pub(super) struct Names<'a> {
    scopes: Vec<Scope<'a>>,
    pub(super) registers: usize,
}

impl<'a> Names<'a> {
    pub(super) fn enter(&mut self) {
        self.scopes.push(Scope::default());
    }

    pub(super) fn leave(&mut self) {
        self.scopes.pop();
    }

    pub(super) fn define(&mut self, name: &'a str, symbol: Symbol) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.symbols.insert(name, symbol);
        }
    }

    pub(super) fn declare_registers(&mut self, name: &'a str, count: Option<u32>, ty: Type) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.declared.insert(name, (count, ty));
        }
    }

    pub(super) fn new_register(&mut self) -> Register {
        self.registers += 1;
        Register(self.registers - 1)
    }

    pub(super) fn register_type(&self, name: &str) -> Option<Type> {
        self.scopes.iter().rev().find_map(|scope| scope.register_type(name))
    }

    pub(super) fn find(&mut self, name: &'a str) -> Option<Symbol> {
        for index in (0..self.scopes.len()).rev() {
            if let Some(symbol) = self.scopes[index].symbols.get(name) {
                return Some(symbol.clone());
            }
            if self.scopes[index].register_type(name).is_some() {
                let symbol = Symbol::Register(self.new_register());
                self.scopes[index].symbols.insert(name, symbol.clone());
                return Some(symbol);
            }
        }
        None
    }
}

impl Scope<'_> {
    fn register_type(&self, name: &str) -> Option<Type> {
        let (prefix, digits) =
            name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        match (self.declared.get(name), self.declared.get(prefix), digits.parse::<u32>()) {
            (Some(&(None, ty)), ..) => Some(ty),
            (_, Some(&(Some(count), ty)), Ok(index)) if index < count => Some(ty),
            _ => None,
        }
    }
}
