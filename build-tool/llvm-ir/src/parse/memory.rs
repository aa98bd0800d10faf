//! The instructions on memory and addresses. Each function starts after the opcode.

use super::parser::{Parser, ROUND, Result};
use crate::code::{Access, Atomic, CompareExchange, Operation};
use crate::keyword::{Flags, Ordering, UpdateOp};
use crate::lex::Token;
use crate::types::AddressSpace;

impl Parser<'_> {
    pub(super) fn alloca(&mut self) -> Result<Operation> {
        let (ty, mut count, mut align, mut space) = (self.ty()?, None, None, AddressSpace(0));
        while !self.is_at_attachments() && self.eat_punct(',') {
            match self.peek() {
                _ if self.eat_word("align") => align = Some(self.number()?),
                Token::Word("addrspace") => space = self.address_space()?,
                _ => count = Some(self.operand()?),
            }
        }
        Ok(Operation::Alloca { ty, count, align, space })
    }

    pub(super) fn load(&mut self) -> Result<Operation> {
        let (is_atomic, is_volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let (ty, pointer) = (self.ty()?, self.then(Self::operand)?);
        Ok(Operation::Load { ty, pointer, access: self.access(is_atomic, is_volatile)? })
    }

    pub(super) fn store(&mut self) -> Result<Operation> {
        let (is_atomic, is_volatile) = (self.eat_word("atomic"), self.eat_word("volatile"));
        let (value, pointer) = (self.operand()?, self.then(Self::operand)?);
        Ok(Operation::Store { value, pointer, access: self.access(is_atomic, is_volatile)? })
    }

    pub(super) fn atomic_update(&mut self) -> Result<Operation> {
        let is_volatile = self.eat_word("volatile");
        let op = self.take_word(UpdateOp::from_keyword);
        let op = op.ok_or_else(|| self.expected("an atomic operation"))?;
        let (pointer, value) = (self.operand()?, self.then(Self::operand)?);
        Ok(Operation::AtomicUpdate { op, pointer, value, access: self.access(true, is_volatile)? })
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Operation> {
        let (is_weak, is_volatile) = (self.eat_word("weak"), self.eat_word("volatile"));
        let pointer = self.operand()?;
        let (expected, new) = (self.then(Self::operand)?, self.then(Self::operand)?);
        let (atomic, on_failure) = (Some(self.atomic()?), self.ordering()?);
        let access = Access { is_volatile, atomic, align: self.align()? };
        let exchange = CompareExchange { is_weak, pointer, expected, new, access, on_failure };
        Ok(Operation::CompareExchange(Box::new(exchange)))
    }

    pub(super) fn element_pointer(&mut self, flags: Flags) -> Result<Operation> {
        let (ty, base) = (self.ty()?, self.then(Self::operand)?);
        Ok(Operation::ElementPointer { flags, ty, base, indices: self.further(Self::operand)? })
    }

    fn access(&mut self, is_atomic: bool, is_volatile: bool) -> Result<Access> {
        let atomic = is_atomic.then(|| self.atomic()).transpose()?;
        Ok(Access { is_volatile, atomic, align: self.align()? })
    }

    pub(super) fn atomic(&mut self) -> Result<Atomic> {
        let mut scope = None;
        if self.eat_word("syncscope") {
            scope = Some(self.enclosed(ROUND, Self::string)?.into());
        }
        Ok(Atomic { scope, ordering: self.ordering()? })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.take_word(Ordering::from_keyword).ok_or_else(|| self.expected("a memory ordering"))
    }

    fn align(&mut self) -> Result<Option<u64>> {
        self.eat_clause("align").then(|| self.number()).transpose()
    }
}
