//! A function's symbol table.

use std::collections::HashMap;
use std::ops::Range;

use zigkernel_ptx::{Type, Variable};

use crate::program::{Register, Slot};

#[derive(Clone)]
pub(super) enum Symbol {
    Register(Register),
    Vector(Vec<Register>),
    Label(usize),
    BranchTargets(Vec<usize>),
    Function(usize),
    /// A function that is declared, but not defined.
    Undefined,
    /// `variable` indexes the program's variables. `address` is in the variable's own state space.
    Global {
        variable: usize,
        address: u64,
    },
    Const {
        variable: usize,
        address: u64,
    },
    /// The index of a region of shared memory.
    Shared(usize),
    /// This and the next two are offsets: in the stack frame's locals, in the frame's call area,
    /// and in the kernel's arguments.
    Local(u32),
    CallSlot(Range<u32>),
    KernelParam(u32),
}

impl Symbol {
    /// Returns the slots through which a call passes this symbol: none if it cannot be passed.
    pub(super) fn into_slots(self) -> Vec<Slot> {
        match self {
            Self::CallSlot(range) => vec![Slot::Bytes(range)],
            Self::Register(register) => vec![Slot::Register(register)],
            Self::Vector(parts) => parts.into_iter().map(Slot::Register).collect(),
            _ => Vec::new(),
        }
    }
}

/// What a register is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Declared(Type),
    Constant(u64),
    /// For use within one instruction.
    Temporary,
}

#[derive(Default)]
struct Scope<'a> {
    symbols: HashMap<&'a str, Symbol>,
    /// Register declarations by name. With `true`, the name is the prefix of a range such as
    /// `%r<8>`.
    declared: HashMap<(&'a str, bool), Declared>,
}

#[derive(Clone, Copy)]
struct Declared {
    ty: Type,
    vector_len: u32,
    count: Option<u32>,
}

/// Nested scopes. A register gets its number when it is first used, since many never are.
#[derive(Default)]
pub(super) struct Names<'a> {
    scopes: Vec<Scope<'a>>,
    /// Indexed by register number.
    pub(super) kinds: Vec<Kind>,
    pub(super) has_vectors: bool,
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

    pub(super) fn declare_registers(&mut self, variable: &Variable<'a>) {
        let Variable { name, ty, vector_len, count, .. } = *variable;
        self.has_vectors |= vector_len > 1;
        if let Some(scope) = self.scopes.last_mut() {
            scope.declared.insert((name, count.is_some()), Declared { ty, vector_len, count });
        }
    }

    pub(super) fn new_register(&mut self, kind: Kind) -> Register {
        self.kinds.push(kind);
        Register(self.kinds.len() as u32 - 1)
    }

    pub(super) fn kind(&self, register: Register) -> Kind {
        self.kinds[register.index()]
    }

    pub(super) fn register_type(&self, name: &'a str) -> Option<Type> {
        Some(self.scopes.iter().rev().find_map(|scope| scope.declaration(name))?.ty)
    }

    pub(super) fn find(&mut self, name: &'a str) -> Option<Symbol> {
        for index in (0..self.scopes.len()).rev() {
            if let Some(symbol) = self.scopes[index].symbols.get(name) {
                return Some(symbol.clone());
            }
            if let Some(Declared { ty, vector_len, .. }) = self.scopes[index].declaration(name) {
                let mut register = || self.new_register(Kind::Declared(ty));
                let symbol = match vector_len {
                    1 => Symbol::Register(register()),
                    _ => Symbol::Vector((0..vector_len).map(|_| register()).collect()),
                };
                self.scopes[index].symbols.insert(name, symbol.clone());
                return Some(symbol);
            }
        }
        None
    }
}

impl<'a> Scope<'a> {
    fn declaration(&self, name: &'a str) -> Option<Declared> {
        let in_range = || {
            let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let number = name[prefix.len()..].parse().ok()?;
            self.declared.get(&(prefix, true)).filter(|declared| Some(number) < declared.count)
        };
        self.declared.get(&(name, false)).or_else(in_range).copied()
    }
}
