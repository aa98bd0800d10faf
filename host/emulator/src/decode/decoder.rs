//! Decodes one instruction: `isa` consumes its modifiers and operands, and emits its actions.
//!
//! A modifier or operand that `isa` leaves unread makes the instruction unsupported, so nothing is
//! silently ignored.

use zigkernel_ptx::{Arch, Instruction, Operand, Space, Type};

use super::draft::Draft;
use super::error::{DecodeError, Decoded};
use super::names::Kind;
use crate::program::{Action, ExitKind, Floats, Flow, Register, Rule};

pub(super) type D<'x, 'd, 'm, 'a> = &'x mut Decoder<'d, 'm, 'a>;

pub(super) struct Decoder<'d, 'm, 'a> {
    pub(super) draft: &'d mut Draft<'m, 'a>,
    /// The modifiers not yet consumed.
    modifiers: Vec<&'a str>,
    pub(super) operands: &'d [Operand<'a>],
    pub(super) float_operands: Vec<(Register, Type)>,

    /// Whether the warp's lanes must converge before the instruction runs.
    pub(super) converges: bool,
    pub(super) actions: Vec<Action>,
    /// The terminator, if the instruction ends its basic block. It runs after the actions.
    pub(super) exit: Option<ExitKind>,
    pub(super) flow: Flow,
    pub(super) marks: BlockMarks,
}

/// Flags that an instruction sets on its basic block.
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

    /// The architecture in the module's `.target` directive.
    pub(super) fn target(&self) -> Arch {
        self.draft.module.target
    }

    pub(super) fn is_all_read(&self) -> bool {
        self.modifiers.is_empty() && self.operands.is_empty()
    }

    /// Consumes the remaining modifiers and operands, for when they affect no result.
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
        // A rule inspects its operands before the instruction runs, when a temporary such as `!p`
        // has not been computed yet.
        if inspected.iter().all(|&register| self.draft.names.kind(register) != Kind::Temporary) {
            self.flow.rule = rule;
        }
    }

    /// Marks a float result as computed, and records its float operands. Call this after reading
    /// the operands.
    pub(super) fn computes(&mut self, result: Type) {
        let operands = std::mem::take(&mut self.float_operands);
        self.flow.floats = result.is_float().then(|| Box::new(Floats { operands, result }));
    }

    /// Notes that this instruction writes memory that other threads can see. Compilers may merge
    /// the store of an early exit with one after a barrier, so a store counts only if it has its
    /// own source line, which rules that out.
    pub(super) fn stores(&mut self) {
        self.marks.stores = self.draft.has_own_line;
    }

    /// Notes that a loop around this instruction may be waiting for another thread.
    pub(super) fn may_poll(&mut self) {
        self.marks.polls = true;
    }

    /// Returns a new temporary register, valid until the end of this instruction.
    pub(super) fn scratch(&mut self) -> Register {
        self.draft.names.new_register(Kind::Temporary)
    }

    pub(super) fn constant(&mut self, bits: u64) -> Register {
        self.draft.constant(bits)
    }

    pub(super) fn constant_value(&self, register: Register) -> Option<u64> {
        if let Kind::Constant(bits) = self.draft.names.kind(register) { Some(bits) } else { None }
    }

    /// Returns the register's width in bits.
    pub(super) fn width_of(&self, register: Register) -> u32 {
        if let Kind::Declared(ty) = self.draft.names.kind(register) { ty.bits() } else { 64 }
    }
}

/// Modifiers. Each method consumes the first remaining modifier that matches.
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

    /// Tests for a modifier without consuming it.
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
