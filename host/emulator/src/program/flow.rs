//! Data flow: how an instruction's results depend on its operands. The checks use this to track
//! values through a kernel.

use zigkernel_ptx::Type;

use super::register::{Register, Use, Visitor};

#[derive(Clone, Default)]
pub(crate) struct Flow {
    /// The registers that the instruction reads. Only those that the PTX names are listed.
    pub(crate) reads: Vec<Register>,
    pub(crate) writes: Vec<Register>,
    pub(crate) addresses: Vec<Register>,
    pub(crate) rule: Rule,
    /// `Some` if the instruction computes floating-point results.
    pub(crate) floats: Option<Box<Floats>>,
}

#[derive(Clone, Default)]
pub(crate) enum Rule {
    /// Each result is computed from every operand.
    #[default]
    Arithmetic,
    /// Like `Arithmetic`, for a comparison or a float-to-integer conversion. An infinite operand
    /// gives an ordinary result.
    Measure,
    /// Like `Measure`, for a test of whether a float is finite, infinite or NaN.
    Classify,
    /// The result is a copy of all or some of the bits of one operand.
    Move,
    /// The result may pack bits from several operands side by side, like the fields of a struct.
    Merge,
    /// Integer division, with the divisor and its width in bits.
    Divide(Register, u32),
    /// The result is the first register if the third is true, and otherwise the second.
    Select([Register; 3]),
    /// `and` or `or` of predicates. An operand with the given value decides the result by itself.
    Decided([Register; 2], bool),
    /// Each result is an element loaded from memory. Nearby loads from the same base, as in a
    /// struct copy, start up to `before` bytes before this load and `after` bytes after it.
    Load { before: u8, after: u8 },
    /// Each of these registers is stored as one element in memory.
    Store(Vec<Register>),
    /// An atomic or an `mbarrier` update. Every operand must be defined. With `reads_memory` (any
    /// atomic except an exchange), the memory must be defined too.
    Update { reads_memory: bool },
    /// A copy from memory to memory.
    Copy,
    /// A matrix instruction. Its op says which lanes hold which elements.
    Matrix,
}

#[derive(Clone)]
pub(crate) struct Floats {
    /// The floating-point operands, including constants.
    pub(crate) operands: Vec<(Register, Type)>,
    pub(crate) result: Type,
}

/// The combined data flow of all the instructions in a basic block.
#[derive(Default)]
pub(crate) struct BlockFlow {
    /// The registers whose values on entry to the block matter.
    pub(crate) inputs: Vec<Register>,
    pub(crate) outputs: Vec<Register>,
    /// Whether loads are the block's only way to get an undefined value from defined inputs.
    pub(crate) is_plain: bool,
}

impl Flow {
    pub(crate) fn visit(&mut self, visit: Visitor<'_>) {
        let inspected = match &mut self.rule {
            Rule::Divide(divisor, _) => std::slice::from_mut(divisor),
            Rule::Select(registers) => registers,
            Rule::Decided(registers, _) => registers,
            Rule::Store(registers) => &mut registers[..],
            _ => &mut [],
        };
        let floats = self.floats.iter_mut().flat_map(|floats| &mut floats.operands);
        let named = self.reads.iter_mut().chain(&mut self.addresses);
        for register in named.chain(inspected).chain(floats.map(|(register, _)| register)) {
            visit(register, Use::Read);
        }
        for register in &mut self.writes {
            visit(register, Use::Write);
        }
    }
}
