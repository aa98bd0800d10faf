//! Cuts a function's statements into blocks.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use zigkernel_ptx::{self as ptx, Instruction, Location, Operand, Space, Statement, Variable};

use super::decoder::Parts;
use super::layout::Layout;
use super::load::Loader;
use super::names::{Names, Symbol};
use super::variables::readable;
use super::{Block, Decoder, Exit, Function, LoadError, Origin, Register, Step, order};
use crate::device;

pub(super) struct Builder<'l, 'a> {
    pub(super) loader: &'l mut Loader<'a>,
    pub(super) function: Function,
    pub(super) names: Names<'a>,
    /// Registers for use within one instruction.
    pub(super) scratch: Vec<Register>,
    pub(super) carry: Option<Register>,
    /// The block that statements go to.
    pub(super) current: usize,
    /// Only these labels start a block; most others are there for debug information.
    jump_targets: HashSet<&'a str>,
    locals: Layout,
    call_area: Layout,
    location: Option<Location>,
    /// Whether the compiler has given the code here a line, which it does not when it merges two.
    pub(super) has_own_line: bool,
    /// The addresses that `atom.cas` is used on.
    pub(super) compared_and_swapped: Vec<Operand<'a>>,
}

pub(super) fn build<'a>(
    loader: &mut Loader<'a>,
    source: &ptx::Function<'a>,
) -> Result<Function, LoadError> {
    let body = source.body.as_deref().unwrap_or_default();
    let mut builder = Builder {
        loader,
        function: Function {
            name: if source.is_kernel { source.name.to_owned() } else { readable(source.name) },
            is_kernel: source.is_kernel,
            blocks: vec![Block::default()],
            max_threads: max_threads(source),
            ..Function::default()
        },
        names: Names::default(),
        scratch: Vec::new(),
        carry: None,
        current: 0,
        jump_targets: HashSet::new(),
        locals: Layout::new(device::MAX_STACK),
        call_area: Layout::new(device::MAX_STACK),
        location: None,
        has_own_line: false,
        compared_and_swapped: Vec::new(),
    };
    builder.survey(body);
    builder.names.enter();
    builder.signature(source)?;
    builder.scope(body)?;

    // Running off the end returns.
    let origin = builder.origin("ret".to_owned(), source.line);
    let last = builder.current;
    builder.function.blocks[last].exit =
        Some(Step { guard: None, action: Exit::Return, origin, flow: Box::default() });

    let mut function = builder.function;
    function.registers = builder.names.registers;
    (function.locals_size, function.call_area_size) = (builder.locals.size, builder.call_area.size);
    function.blocks = order::sort(function.blocks);
    Ok(function)
}

impl<'a> Builder<'_, 'a> {
    fn signature(&mut self, source: &ptx::Function<'a>) -> Result<(), LoadError> {
        let mut arguments = Layout::new(device::MAX_PARAMS);
        for (index, variable) in source.params.iter().chain(&source.returns).enumerate() {
            if variable.space != Space::Param {
                return Err(LoadError::invalid(
                    variable.line,
                    "the emulator takes only `.param` parameters",
                ));
            }
            let range = if source.is_kernel { &mut arguments } else { &mut self.call_area }
                .add(variable)?;
            let symbol = if source.is_kernel {
                Symbol::KernelParam(range.start)
            } else {
                Symbol::CallSlot(range.clone())
            };
            self.names.define(variable.name, symbol);
            if index < source.params.len() {
                &mut self.function.params
            } else {
                &mut self.function.returns
            }
            .push(range);
        }
        Ok(())
    }

    /// Notes what must be known before the statements that it concerns.
    fn survey(&mut self, statements: &[Statement<'a>]) {
        for statement in statements {
            match statement {
                Statement::Instruction(Instruction { opcode, modifiers, operands, .. }) => {
                    match (*opcode, &operands[..]) {
                        ("bra", [Operand::Name(label)]) => _ = self.jump_targets.insert(label),
                        ("atom", [_, address, ..]) if modifiers.contains(&"cas") => {
                            self.compared_and_swapped.push(address.clone())
                        }
                        _ => {}
                    }
                }
                Statement::BranchTargets(_, labels) => self.jump_targets.extend(labels),
                Statement::Scope(inner) => self.survey(inner),
                _ => {}
            }
        }
    }

    fn scope(&mut self, statements: &[Statement<'a>]) -> Result<(), LoadError> {
        self.names.enter();
        let call_area_end = self.call_area.end;
        for statement in statements {
            if let Statement::Label(name) = *statement
                && self.jump_targets.contains(name)
            {
                let block = self.new_block();
                self.names.define(name, Symbol::Label(block));
            }
        }
        for statement in statements {
            match statement {
                Statement::Label(name) => {
                    if let Some(Symbol::Label(block)) = self.names.find(name) {
                        self.continue_in(block);
                    }
                }
                Statement::BranchTargets(name, labels) => {
                    let targets = labels.iter().map(|label| match self.names.find(label) {
                        Some(Symbol::Label(block)) => Some(block),
                        _ => None,
                    });
                    if let Some(targets) = targets.collect() {
                        self.names.define(name, Symbol::BranchTargets(targets));
                    }
                }
                Statement::Variable(variable) => self.declare(variable)?,
                Statement::Instruction(instruction) => self.instruction(instruction)?,
                Statement::Scope(inner) => self.scope(inner)?,
                // Line 0 marks code that the compiler moved; the line before is the best guess.
                Statement::Location(Location { line: 0, .. }) => self.has_own_line = false,
                Statement::Location(location) => {
                    (self.location, self.has_own_line) = (Some(*location), true)
                }
            }
        }
        self.call_area.end = call_area_end;
        self.names.leave();
        Ok(())
    }

    fn declare(&mut self, variable: &Variable<'a>) -> Result<(), LoadError> {
        let symbol = match variable.space {
            Space::Reg => {
                self.names.declare_registers(variable.name, variable.count, variable.ty);
                return Ok(());
            }
            Space::Local => Symbol::Local(self.locals.add(variable)?.start),
            Space::Param => Symbol::CallSlot(self.call_area.add(variable)?),
            Space::Shared | Space::Global | Space::Const => {
                let symbol = self.loader.place(variable)?;
                let mut in_table = BTreeSet::new();
                self.loader.initialize(variable, &mut in_table)?;
                self.function.callees.extend(in_table);
                symbol
            }
        };
        self.names.define(variable.name, symbol);
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction<'a>) -> Result<(), LoadError> {
        let origin = self.origin(instruction.to_string(), instruction.line);
        let ((major, minor), oldest) =
            zigkernel_ptx::introduction(instruction.opcode, &instruction.modifiers);
        if (major, minor) > self.loader.version
            || oldest.capability() > self.loader.arch.capability()
        {
            let need = format!("it needs .version {major}.{minor} and .target {oldest}, or later");
            return Err(LoadError::invalid(instruction.line, format!("`{instruction}`: {need}")));
        }
        let Parts { before, step, exit } = Decoder::decode(self, instruction, origin)?;
        self.end_block(before);
        self.function.blocks[self.current].steps.extend(step);
        self.end_block(exit);
        Ok(())
    }

    fn end_block(&mut self, exit: Option<Step<Exit>>) {
        if let Some(exit) = exit {
            self.function.waits |=
                matches!(exit.action, Exit::Barrier(_) | Exit::Collective(_) | Exit::Call(_));
            self.function.blocks[self.current].exit = Some(exit);
            let next = self.new_block();
            self.continue_in(next);
        }
    }

    fn origin(&self, instruction: String, ptx_line: u32) -> Arc<Origin> {
        let source = self.location.and_then(|Location { file, line, column }| {
            Some((Arc::clone(self.loader.files.get(&file)?), line, column))
        });
        Arc::new(Origin { instruction, ptx_line, source })
    }

    fn new_block(&mut self) -> usize {
        self.function.blocks.push(Block::default());
        self.function.blocks.len() - 1
    }

    fn continue_in(&mut self, block: usize) {
        self.function.blocks[self.current].next = block;
        self.current = block;
    }
}

fn max_threads(source: &ptx::Function<'_>) -> u32 {
    (source.directives.iter())
        .filter(|(name, _)| matches!(*name, "maxntid" | "reqntid"))
        .map(|(_, sizes)| sizes.iter().fold(1u32, |threads, &size| threads.saturating_mul(size)))
        .fold(device::MAX_THREADS, u32::min)
}
