//! A module, decoded once into closures that each do one instruction for a whole warp.

mod builder;
mod decoder;
mod layout;
mod load;
mod names;
mod operands;
mod order;
mod variables;

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use decoder::{DecodeError, Decoded, Decoder};
pub(crate) use load::LoadError;
pub(crate) use operands::Address;

use crate::check::Flow;
use crate::fault::Trap;
use crate::isa::{Barrier, Collective};
use crate::lanes::{Mask, Row};
use crate::machine::Machine;
use crate::memory::{Allocation, GlobalMemory, Kind};

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) functions: Vec<Function>,
    /// By region. The first is dynamic shared memory, which has no name or size of its own.
    pub(crate) shared: Vec<SharedVariable>,
    pub(crate) globals: Globals,
    /// Of its `.target`.
    pub(crate) capability: (u32, u32),
}

/// A module's variables in device memory, freed with it.
#[derive(Default)]
pub(crate) struct Globals(pub(crate) HashMap<String, Arc<Allocation>>);

impl Drop for Globals {
    fn drop(&mut self) {
        self.0.values().for_each(|variable| _ = GlobalMemory::free(variable.address));
    }
}

#[derive(Default)]
pub(crate) struct SharedVariable {
    pub(crate) name: String,
    pub(crate) size: u32,
}

#[derive(Default)]
pub(crate) struct Function {
    pub(crate) name: String,
    pub(crate) is_kernel: bool,
    /// In the order of `order::sort`; it starts at the first.
    pub(crate) blocks: Vec<Block>,
    pub(crate) registers: usize,
    /// The sizes of the two areas of its stack frame.
    pub(crate) locals_size: u32,
    pub(crate) call_area_size: u32,
    /// Offsets among a kernel's arguments, or in another function's call area.
    pub(crate) params: Vec<Range<u32>>,
    pub(crate) returns: Vec<Range<u32>>,
    pub(crate) max_threads: u32,
    /// Whether it has a barrier or a warp-level instruction, or a call that may lead to one.
    pub(crate) waits: bool,
    /// The regions of shared memory that it names; for a kernel, with those of all its callees.
    pub(crate) shared: BTreeSet<usize>,
    /// The functions that it names.
    pub(crate) callees: BTreeSet<usize>,
}

/// Instructions that lanes run together, and where they go afterwards.
#[derive(Default)]
pub(crate) struct Block {
    pub(crate) steps: Vec<Step>,
    /// Lanes that `guard` turns off skip the exit and go to `next`.
    pub(crate) exit: Option<Step<Exit>>,
    pub(crate) next: usize,
    /// Whether it is in a loop that may be waiting for another thread.
    pub(crate) polls: bool,
    /// Whether it has a store that the source wrote here, rather than one that a compiler merged.
    pub(crate) stores: bool,
}

pub(crate) struct Step<Action = Op> {
    pub(crate) guard: Option<Predicate>,
    pub(crate) action: Action,
    pub(crate) origin: Arc<Origin>,
    pub(crate) flow: Box<Flow>,
}

pub(crate) type Op = Box<dyn Fn(&mut Machine<'_, '_>, Mask) -> Result<(), Box<Trap>> + Send + Sync>;

/// An instruction that the scheduler must see.
pub(crate) enum Exit {
    Jump(usize),
    Switch { index: Source, targets: Vec<usize> },
    Call(Call),
    Return,
    End,
    Barrier(Barrier),
    Collective(Collective),
}

pub(crate) struct Call {
    /// A function's address.
    pub(crate) callee: Source,
    /// Offsets in the caller's call area.
    pub(crate) arguments: Vec<Range<u32>>,
    pub(crate) results: Vec<Range<u32>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Register(pub(crate) usize);

#[derive(Clone)]
pub(crate) enum Source {
    Register(Register),
    Constant(Arc<Row>),
}

impl Source {
    pub(crate) fn constant(bits: u64) -> Self {
        Self::Constant(Arc::new([bits; _]))
    }
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Predicate {
    pub(crate) register: Register,
    pub(crate) negated: bool,
}

/// Where an instruction came from.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) instruction: String,
    pub(crate) ptx_line: u32,
    /// The file, line and column, where the PTX has them.
    pub(crate) source: Option<(Arc<str>, u32, u32)>,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line, column)) = &self.source {
            write!(f, "{file}:{line}:{column}, ")?;
        }
        write!(f, "`{}` on line {} of the PTX", self.instruction, self.ptx_line)
    }
}

impl Program {
    pub(crate) fn constant_size(&self) -> u32 {
        let constants = self
            .globals
            .0
            .values()
            .filter(|variable| matches!(variable.kind, Kind::Variable { is_const: true, .. }));
        constants.map(|variable| variable.bytes.len() as u32).fold(0, u32::saturating_add)
    }
    /// The bytes of shared memory that a kernel declares.
    pub(crate) fn static_shared(&self, kernel: &Function) -> u32 {
        kernel.shared.iter().map(|&region| self.shared[region].size).sum()
    }
}
