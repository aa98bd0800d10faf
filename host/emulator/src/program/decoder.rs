//! Hands one instruction to `isa`, and collects what `isa` makes of it.
//!
//! Whatever `isa` leaves unread makes the instruction unsupported, so nothing is ever ignored.

use std::sync::Arc;

use zigkernel_ptx::{Arch, Instruction, Operand, Space, Type};

use super::builder::Builder;
use super::{Exit, LoadError, Op, Origin, Register, Source, Step};
use crate::check::{Flow, Rule};
use crate::fault::Cause;
use crate::isa::{self, Collective};
use crate::lanes::first_lane;

pub(crate) enum DecodeError {
    /// It may be PTX, but the emulator does not know it. This faults only if it is executed.
    Unsupported,
    /// No driver would take it.
    Invalid(String),
}

pub(crate) type Decoded<T = ()> = Result<T, DecodeError>;

pub(crate) struct Decoder<'d, 'l, 'a> {
    pub(super) builder: &'d mut Builder<'l, 'a>,
    modifiers: Vec<&'a str>,
    /// Those not yet read.
    pub(super) operands: &'d [Operand<'a>],
    ops: Vec<Op>,
    exit: Option<Exit>,
    scratch_used: usize,
    converges: bool,
    pub(super) flow: Flow,
}

/// What an instruction adds to its function, in order.
pub(super) struct Parts {
    pub(super) before: Option<Step<Exit>>,
    pub(super) step: Option<Step>,
    pub(super) exit: Option<Step<Exit>>,
}

impl<'d, 'l, 'a> Decoder<'d, 'l, 'a> {
    /// The GPU for which the module is being loaded.
    pub(crate) fn device(&self) -> Arch {
        self.builder.loader.device
    }

    pub(super) fn decode(
        builder: &'d mut Builder<'l, 'a>,
        instruction: &'d Instruction<'a>,
        origin: Arc<Origin>,
    ) -> Result<Parts, LoadError> {
        let invalid =
            |problem| LoadError::invalid(instruction.line, format!("`{instruction}`: {problem}"));
        let mut decoder = Self {
            builder,
            modifiers: instruction.modifiers.clone(),
            operands: &instruction.operands,
            ops: Vec::new(),
            exit: None,
            scratch_used: 0,
            converges: false,
            flow: Flow::default(),
        };
        let guard = instruction.guard.as_ref().map(|guard| decoder.predicate_of(guard)).transpose();
        let guard = guard.map_err(|_| invalid("its predicate is not declared".to_owned()))?;

        match isa::decode(instruction.opcode, &mut decoder) {
            Ok(()) if decoder.modifiers.is_empty() && decoder.operands.is_empty() => {}
            Ok(()) | Err(DecodeError::Unsupported) => {
                decoder.ops =
                    vec![Box::new(|_, mask| Err(Cause::Unsupported.in_lane(first_lane(mask))))];
                decoder.exit = None;
            }
            Err(DecodeError::Invalid(problem)) => return Err(invalid(problem)),
        }

        let mut ops = decoder.ops;
        let action: Option<Op> = match ops.len() {
            0 | 1 => ops.pop(),
            _ => {
                Some(Box::new(move |machine, mask| ops.iter().try_for_each(|op| op(machine, mask))))
            }
        };
        let flow = Box::new(decoder.flow);
        let exit = |action, flow| Step { guard, action, origin: Arc::clone(&origin), flow };
        Ok(Parts {
            before: decoder
                .converges
                .then(|| exit(Exit::Collective(Collective::convergence()), Box::default())),
            step: action.map(|action| Step {
                guard,
                action,
                origin: Arc::clone(&origin),
                flow: flow.clone(),
            }),
            exit: decoder.exit.map(|action| exit(action, flow)),
        })
    }

    /// Has the lanes of the warp wait for each other first.
    pub(crate) fn converge(&mut self) {
        self.converges = true;
    }

    /// Says how undefined values pass through this instruction.
    pub(crate) fn set_rule(&mut self, rule: Rule) {
        let inspected = match &rule {
            Rule::Select(sources) => &sources[..],
            Rule::Decided(sources, _) => &sources[..],
            _ => &[],
        };
        // These rules look at their operands before the instruction, and so before it computes a `!p`.
        let is_computed = |source: &Source| matches!(source, Source::Register(register) if !self.flow.reads.contains(register));
        if !inspected.iter().any(is_computed) {
            self.flow.rule = rule;
        }
    }

    /// Notes that this instruction changes memory that other threads can see. Compilers merge an early
    /// exit's store with one after a barrier, so it counts only if the line information rules that out.
    pub(crate) fn stores(&mut self) {
        self.builder.function.blocks[self.builder.current].stores |= self.builder.has_own_line;
    }

    pub(crate) fn emit(&mut self, op: Op) {
        self.ops.push(op);
    }

    /// Ends the block, after whatever was emitted.
    pub(crate) fn exit(&mut self, exit: Exit) {
        self.exit = Some(exit);
    }

    /// Notes that a loop around this instruction may be waiting for another thread.
    pub(crate) fn may_poll(&mut self) {
        self.builder.function.blocks[self.builder.current].polls = true;
    }

    /// A register that is free until the end of this instruction.
    pub(crate) fn scratch(&mut self) -> Register {
        let builder = &mut *self.builder;
        if self.scratch_used == builder.scratch.len() {
            builder.scratch.push(builder.names.new_register());
        }
        self.scratch_used += 1;
        builder.scratch[self.scratch_used - 1]
    }

    /// The register that holds the carry flag.
    pub(crate) fn carry(&mut self) -> Register {
        *self.builder.carry.get_or_insert_with(|| self.builder.names.new_register())
    }
}

/// Modifiers. Each method takes the first that it knows.
impl<'a> Decoder<'_, '_, 'a> {
    pub(crate) fn modifier<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, value) = self
            .modifiers
            .iter()
            .enumerate()
            .find_map(|(index, name)| Some((index, read(name)?)))?;
        self.modifiers.remove(index);
        Some(value)
    }

    /// Leaves it to be taken.
    pub(crate) fn has(&self, name: &str) -> bool {
        self.modifiers.contains(&name)
    }

    pub(crate) fn flag(&mut self, name: &str) -> bool {
        self.one_of(&[name]).is_some()
    }

    pub(crate) fn one_of(&mut self, names: &[&str]) -> Option<&'a str> {
        self.modifier(|name| names.contains(&name).then_some(name))
    }

    pub(crate) fn require(&mut self, names: &[&str]) -> Decoded<&'a str> {
        self.one_of(names).ok_or(DecodeError::Unsupported)
    }

    pub(crate) fn ty(&mut self) -> Decoded<Type> {
        self.modifier(Type::from_name).ok_or(DecodeError::Unsupported)
    }

    pub(crate) fn space(&mut self) -> Option<Space> {
        self.modifier(Space::from_name)
    }
}
