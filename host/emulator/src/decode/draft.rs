//! A function that is still being decoded.

use std::collections::HashMap;

use zigkernel_ptx::{Operand, Type};

use super::names::{Kind, Names};
use super::scope::ModuleScope;
use crate::program::{Action, Block, Compute, Exit, Function, Op, Operation, Register};

pub(super) struct Draft<'m, 'a> {
    pub(super) module: &'m mut ModuleScope<'a>,
    pub(super) function: Function,
    pub(super) names: Names<'a>,
    /// Whether the current code has a source line. The compiler emits none for code that it merged
    /// from two lines.
    pub(super) has_own_line: bool,
    /// The addresses that `atom.cas` is used on.
    pub(super) compared_and_swapped: Vec<Operand<'a>>,
    /// The index of the block to which instructions are appended.
    current: usize,
    constants: HashMap<u64, Register>,
    carry: Option<Register>,
}

impl<'m, 'a> Draft<'m, 'a> {
    pub(super) fn new(module: &'m mut ModuleScope<'a>, function: Function) -> Self {
        Self {
            module,
            function: Function { blocks: vec![Block::default()], ..function },
            names: Names::default(),
            has_own_line: false,
            compared_and_swapped: Vec::new(),
            current: 0,
            constants: HashMap::new(),
            carry: None,
        }
    }

    pub(super) fn constant(&mut self, bits: u64) -> Register {
        *self.constants.entry(bits).or_insert_with(|| {
            let to = self.names.new_register(Kind::Constant(bits));
            let operation = Operation::Constant(bits);
            let action = Action::Compute(Compute { operation, to, from: [to; 4], count: 0 });
            self.function.prologue.push(Op::new(action, None, 0));
            to
        })
    }

    /// The register that holds the carry flag.
    pub(super) fn carry(&mut self) -> Register {
        *self.carry.get_or_insert_with(|| self.names.new_register(Kind::Declared(Type::Pred)))
    }

    pub(super) fn block(&mut self) -> &mut Block {
        &mut self.function.blocks[self.current]
    }

    pub(super) fn new_block(&mut self) -> usize {
        self.function.blocks.push(Block::default());
        self.function.blocks.len() - 1
    }

    pub(super) fn continue_in(&mut self, block: usize) {
        self.block().next = block;
        self.current = block;
    }

    pub(super) fn end_block(&mut self, exit: Exit) {
        self.block().exit = Some(exit);
        let next = self.new_block();
        self.continue_in(next);
    }
}
