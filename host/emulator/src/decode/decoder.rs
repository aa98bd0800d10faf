//! Passes one instruction to `isa`, and collects the result.
//!
//! Whatever `isa` leaves unread makes the instruction unsupported, so nothing is ever ignored.

use zigkernel_ptx::{Arch, Instruction, Operand, Space, Type};

use super::draft::Draft;
use super::error::{DecodeError, Decoded};
use super::names::Kind;
use crate::program::{Action, ExitKind, Floats, Flow, Register, Rule};

pub(super) type D<'x, 'd, 'm, 'a> = &'x mut Decoder<'d, 'm, 'a>;

pub(super) struct Decoder<'d, 'm, 'a> {
    pub(super) draft: &'d mut Draft<'m, 'a>,
    /// Those not yet read.
    modifiers: Vec<&'a str>,
    pub(super) operands: &'d [Operand<'a>],
    pub(super) float_operands: Vec<(Register, Type)>,

    /// Whether the lanes of the warp first wait for each other.
    pub(super) converges: bool,
    pub(super) actions: Vec<Action>,
    /// It ends the block, after the actions.
    pub(super) exit: Option<ExitKind>,
    pub(super) flow: Flow,
    pub(super) marks: BlockMarks,
}

/// What an instruction makes true of its block.
#[derive(Default)]
pub(super) struct BlockMarks {
    pub(super) polls: bool,
    pub(super) stores: bool,
}

impl<'d, 'm, 'a> Decoder<'d, 'm, 'a> {
    pub(super) fn new(draft: &'d mut Draft<'m, 'a>, instruction: &'d Instruction<'a>) -> Self {
        Self {
            draft,
            modifiers: instruction.modifiers.clone(),
            operands: &instruction.operands,
            float_operands: Vec::new(),
            converges: false,
            actions: Vec::new(),
            exit: None,
            flow: Flow::default(),
            marks: BlockMarks::default(),
        }
    }

    /// The GPU for which the module is being loaded.
    pub(super) fn device(&self) -> Arch {
        self.draft.module.device
    }

    /// The one that its `.target` names.
    pub(super) fn target(&self) -> Arch {
        self.draft.module.target
    }

    pub(super) fn is_all_read(&self) -> bool {
        self.modifiers.is_empty() && self.operands.is_empty()
    }

    /// Takes all that is left of an instruction that changes no result.
    pub(super) fn ignore_rest(&mut self) -> Decoded {
        self.modifiers.clear();
        self.operands = &[];
        Ok(())
    }

    pub(super) fn emit(&mut self, action: Action) {
        self.actions.push(action);
    }

    /// Says how undefined values pass through this instruction.
    pub(super) fn set_rule(&mut self, rule: Rule) {
        let inspected = match &rule {
            Rule::Select(registers) => &registers[..],
            Rule::Decided(registers, _) => &registers[..],
            Rule::Store(registers) => &registers[..],
            _ => &[],
        };
        // A rule looks at its operands before the instruction, and so before that computes a `!p`.
        if inspected.iter().all(|&register| self.draft.names.kind(register) != Kind::Temporary) {
            self.flow.rule = rule;
        }
    }

    /// Says that the results are computed, if they are floats. It comes after the operands have been read.
    pub(super) fn computes(&mut self, result: Type) {
        let operands = std::mem::take(&mut self.float_operands);
        self.flow.floats = result.is_float().then(|| Box::new(Floats { operands, result }));
    }

    /// Notes that this instruction changes memory that other threads can see. Compilers merge an early
    /// exit's store with one after a barrier, so it counts only if the line information rules that out.
    pub(super) fn stores(&mut self) {
        self.marks.stores = self.draft.has_own_line;
    }

    /// Notes that a loop around this instruction may be waiting for another thread.
    pub(super) fn may_poll(&mut self) {
        self.marks.polls = true;
    }

    /// A register for use until the end of this instruction.
    pub(super) fn scratch(&mut self) -> Register {
        self.draft.names.new_register(Kind::Temporary)
    }

    pub(super) fn constant(&mut self, bits: u64) -> Register {
        self.draft.constant(bits)
    }

    pub(super) fn constant_value(&self, register: Register) -> Option<u64> {
        if let Kind::Constant(bits) = self.draft.names.kind(register) { Some(bits) } else { None }
    }

    /// In bits.
    pub(super) fn width_of(&self, register: Register) -> u32 {
        if let Kind::Declared(ty) = self.draft.names.kind(register) { ty.bits() } else { 64 }
    }
}

/// Modifiers. Each method takes the first that it knows.
impl<'a> Decoder<'_, '_, 'a> {
    pub(super) fn modifier<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) = self
            .modifiers
            .iter()
            .enumerate()
            .find_map(|(index, name)| Some((index, read(name)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    /// Leaves it to be taken.
    pub(super) fn has(&self, name: &str) -> bool {
        self.modifiers.contains(&name)
    }

    pub(super) fn flag(&mut self, name: &str) -> bool {
        self.one_of(&[name]).is_some()
    }

    pub(super) fn one_of(&mut self, names: &[&str]) -> Option<&'a str> {
        self.modifier(|name| names.contains(&name).then_some(name))
    }

    pub(super) fn require(&mut self, names: &[&str]) -> Decoded<&'a str> {
        self.one_of(names).ok_or(DecodeError::Unsupported)
    }

    pub(super) fn ty(&mut self) -> Decoded<Type> {
        self.modifier(Type::from_name).ok_or(DecodeError::Unsupported)
    }

    pub(super) fn space(&mut self) -> Option<Space> {
        self.modifier(Space::from_name)
    }
}
