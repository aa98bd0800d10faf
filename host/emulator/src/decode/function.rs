//! Splits a function's statements into basic blocks.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use zigkernel_ptx::{self as ptx, Instruction, Location, Operand, Space, Statement, Variable};

use super::allocate::allocate;
use super::directives::with_directives;
use super::draft::Draft;
use super::error::LoadError;
use super::fuse::fuse;
use super::hoist::hoist;
use super::layout::Layout;
use super::names::Symbol;
use super::scope::ModuleScope;
use super::shortcuts::add_shortcuts;
use super::summary::{combine_flows, summarise};
use super::variables::readable;
use super::{instruction, order, stack};
use crate::device;
use crate::program::{Exit, ExitKind, Flow, Function, Origin, Slot, Step};

struct Builder<'m, 'a> {
    draft: Draft<'m, 'a>,
    /// Only these labels start a block; most others are there for debug information.
    jump_targets: HashSet<&'a str>,
    locals: Layout,
    call_area: Layout,
    location: Option<Location>,
}

pub(super) fn build<'a>(
    module: &mut ModuleScope<'a>,
    source: &ptx::Function<'a>,
) -> Result<Function, LoadError> {
    let body = source.body.as_deref().unwrap_or_default();
    let name = if source.is_kernel { source.name.to_owned() } else { readable(source.name) };
    let function = Function { name, is_kernel: source.is_kernel, ..with_directives(source) };
    let mut builder = Builder {
        draft: Draft::new(module, function),
        jump_targets: HashSet::new(),
        // A function's frame overflows the stack only when it is called.
        locals: Layout::new(if source.is_kernel { device::MAX_STACK } else { i32::MAX as u32 }),
        call_area: Layout::new(device::MAX_STACK),
        location: None,
    };
    builder.survey(body);
    builder.draft.names.enter();
    builder.signature(source)?;
    builder.scope(body)?;

    // Running off the end returns.
    let origin = builder.origin("ret".to_owned(), source.line);
    let step = Step { guard: None, flow: Flow::default(), origin, is_instruction: false };
    builder.draft.block().exit = Some(Exit { kind: ExitKind::Return, step });

    let Draft { mut function, names, .. } = builder.draft;
    function.blocks = order::sort(function.blocks, function.is_kernel);
    function.registers = names.kinds.len();
    (function.locals, function.call_area) = (builder.locals.extent, builder.call_area.extent);
    function.stack_size = builder.locals.size;
    if function.is_kernel {
        hoist(&mut function);
    } else {
        function.stack_size += stack::saved_bytes(&function.blocks, &names.kinds);
    }
    fuse(&mut function);
    summarise(&mut function);
    allocate(&mut function, &names.kinds);
    combine_flows(&mut function);
    add_shortcuts(&mut function);
    Ok(function)
}

impl<'a> Builder<'_, 'a> {
    fn signature(&mut self, source: &ptx::Function<'a>) -> Result<(), LoadError> {
        if !source.is_kernel {
            self.draft.function.params = self.slots(&source.params)?;
            self.draft.function.returns = self.slots(&source.returns)?;
            return Ok(());
        }
        let is_early =
            self.draft.module.version < (8, 1) || self.draft.module.target.capability() < (7, 0);
        let mut layout =
            Layout::new(if is_early { device::MAX_PARAMS_AT_FIRST } else { device::MAX_PARAMS });
        for variable in &source.params {
            let range = layout.add(variable)?;
            self.draft.names.define(variable.name, Symbol::KernelParam(range.start));
            self.draft.function.arguments.push(range);
        }
        Ok(())
    }

    fn slots(&mut self, variables: &[Variable<'a>]) -> Result<Vec<Slot>, LoadError> {
        let mut slots = Vec::new();
        for variable in variables {
            // An unsized array holds variadic arguments. Calls that pass any are refused.
            if variable.size().is_some() {
                self.declare(variable)?;
            }
            slots.extend(
                self.draft.names.find(variable.name).into_iter().flat_map(Symbol::into_slots),
            );
        }
        Ok(slots)
    }

    /// Collects jump targets and `atom.cas` addresses, which are needed before decoding reaches
    /// them.
    fn survey(&mut self, statements: &[Statement<'a>]) {
        for statement in statements {
            match statement {
                Statement::Instruction(Instruction { opcode, modifiers, operands, .. }) => {
                    match (*opcode, &operands[..]) {
                        ("bra", [Operand::Name(label)]) => _ = self.jump_targets.insert(label),
                        ("atom", [_, address, ..]) if modifiers.contains(&"cas") => {
                            self.draft.compared_and_swapped.push(address.clone())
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
        self.draft.names.enter();
        let call_area = self.call_area.clone();
        for statement in statements {
            if let Statement::Label(name) = *statement
                && self.jump_targets.contains(name)
            {
                let block = self.draft.new_block();
                self.draft.names.define(name, Symbol::Label(block));
            }
        }
        for statement in statements {
            match statement {
                Statement::Label(name) => {
                    if let Some(Symbol::Label(block)) = self.draft.names.find(name) {
                        self.draft.continue_in(block);
                    }
                }
                Statement::BranchTargets(name, labels) => {
                    let targets = labels.iter().map(|label| match self.draft.names.find(label) {
                        Some(Symbol::Label(block)) => Some(block),
                        _ => None,
                    });
                    if let Some(targets) = targets.collect() {
                        self.draft.names.define(name, Symbol::BranchTargets(targets));
                    }
                }
                Statement::Variable(variable) => self.declare(variable)?,
                Statement::Instruction(instruction) => self.instruction(instruction)?,
                Statement::Scope(inner) => self.scope(inner)?,
                // Line 0 marks code that the compiler moved; the line before is the best guess.
                Statement::Location(Location { line: 0, .. }) => self.draft.has_own_line = false,
                Statement::Location(location) => {
                    (self.location, self.draft.has_own_line) = (Some(*location), true)
                }
            }
        }
        self.call_area.rewind(&call_area);
        self.draft.names.leave();
        Ok(())
    }

    fn declare(&mut self, variable: &Variable<'a>) -> Result<(), LoadError> {
        let symbol = match variable.space {
            Space::Reg => {
                self.draft.names.declare_registers(variable);
                return Ok(());
            }
            Space::Local => Symbol::Local(self.locals.add(variable)?.start),
            Space::Param => Symbol::CallSlot(self.call_area.add(variable)?),
            Space::Shared | Space::Global | Space::Const => {
                let symbol = self.draft.module.place(variable, None)?;
                let mut in_table = BTreeSet::new();
                self.draft.module.initialize(variable, &symbol, &mut in_table)?;
                self.draft.function.callees.extend(in_table);
                symbol
            }
        };
        self.draft.names.define(variable.name, symbol);
        Ok(())
    }

    fn instruction(&mut self, instruction: &Instruction<'a>) -> Result<(), LoadError> {
        let origin = self.origin(instruction.to_string(), instruction.line);
        let spelt_out = self.draft.names.has_vectors.then(|| self.spell_out_vectors(instruction));
        let instruction = spelt_out.as_ref().unwrap_or(instruction);
        instruction::add(&mut self.draft, instruction, origin)
    }

    /// Expands each vector register `%v` to its components, such as `{%v.x, %v.y}`.
    fn spell_out_vectors(&mut self, instruction: &Instruction<'a>) -> Instruction<'a> {
        let mut instruction = instruction.clone();
        for operand in &mut instruction.operands {
            if let Operand::Name(name) = *operand
                && let Some(Symbol::Vector(parts)) = self.draft.names.find(name)
            {
                let components = ["x", "y", "z", "w"].into_iter().take(parts.len());
                *operand = Operand::Vector(
                    components.map(|part| Operand::Component(name, part)).collect(),
                );
            }
        }
        instruction
    }

    fn origin(&self, instruction: String, ptx_line: u32) -> Origin {
        let source = self.location.and_then(|Location { file, line, column }| {
            Some((Arc::clone(self.draft.module.files.get(&file)?), line, column))
        });
        Origin { instruction, ptx_line, source }
    }
}
