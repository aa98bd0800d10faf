//! Instructions. Calls and those on memory have their own files.

use super::parser::{Parser, ROUND, Result, SQUARE};
use crate::code::{Instruction, Operation, Value};
use crate::keyword::{BinaryOp, CastOp, Flag, Flags};
use crate::lex::Token;
use crate::name::Local;

impl Parser<'_> {
    pub(super) fn instruction(&mut self) -> Result<Instruction> {
        let mut result = None;
        if let Token::Local(_) = self.peek() {
            result = Some(self.local()?);
            self.punct('=')?;
        }
        Ok(Instruction { result, operation: self.operation()?, attachments: self.attachments()? })
    }

    fn operation(&mut self) -> Result<Operation> {
        if let Token::Hash(kind) = self.peek() {
            self.advance();
            let arguments = self.list(ROUND, Self::metadata)?;
            return Ok(Operation::DebugRecord { kind: kind.to_owned(), arguments });
        }
        let opcode = self.any_word()?;
        Ok(match opcode {
            "call" => self.call(None)?,
            "tail" | "musttail" | "notail" => {
                self.word("call")?;
                self.call(Some(opcode))?
            }
            "alloca" => self.alloca()?,
            "load" => self.load()?,
            "store" => self.store()?,
            "atomicrmw" => self.atomic_update()?,
            "cmpxchg" => self.compare_exchange()?,
            "fence" => Operation::Fence(self.atomic()?),
            "getelementptr" => {
                let flags = self.flags();
                self.element_pointer(flags)?
            }
            "ret" if self.eat_word("void") => Operation::Return(None),
            "ret" => Operation::Return(Some(self.operand()?)),
            "br" if self.peek() == Token::Word("label") => Operation::Jump(self.target()?),
            "br" => Operation::Branch {
                condition: self.operand()?,
                if_true: self.then(Self::target)?,
                if_false: self.then(Self::target)?,
            },
            "switch" => self.switch()?,
            "indirectbr" => Operation::IndirectJump {
                address: self.operand()?,
                targets: self.then(|parser| parser.list(SQUARE, Self::target))?,
            },
            "unreachable" => Operation::Unreachable,
            _ => self.computation(opcode)?,
        })
    }

    /// The instructions that only compute a value from other values.
    fn computation(&mut self, opcode: &str) -> Result<Operation> {
        Ok(match opcode {
            _ if let Some(op) = BinaryOp::from_keyword(opcode) => Operation::Binary {
                op,
                flags: self.flags(),
                left: self.operand()?,
                right: self.then(Self::value)?,
            },
            _ if let Some(op) = CastOp::from_keyword(opcode) => {
                let flags = self.flags();
                self.cast(op, flags)?
            }
            "fneg" => Operation::Negate { flags: self.flags(), value: self.operand()? },
            "icmp" | "fcmp" => Operation::Compare {
                is_float: opcode == "fcmp",
                flags: self.flags(),
                predicate: self.any_word()?.to_owned(),
                left: self.operand()?,
                right: self.then(Self::value)?,
            },
            "select" => Operation::Select {
                flags: self.flags(),
                condition: self.operand()?,
                if_true: self.then(Self::operand)?,
                if_false: self.then(Self::operand)?,
            },
            "phi" => self.phi()?,
            "freeze" => Operation::Freeze(self.operand()?),
            "extractvalue" => Operation::ExtractValue {
                aggregate: self.operand()?,
                path: self.further(Self::number)?,
            },
            "insertvalue" => Operation::InsertValue {
                aggregate: self.operand()?,
                value: self.then(Self::operand)?,
                path: self.further(Self::number)?,
            },
            "extractelement" => Operation::ExtractElement {
                vector: self.operand()?,
                index: self.then(Self::operand)?,
            },
            "insertelement" => Operation::InsertElement {
                vector: self.operand()?,
                value: self.then(Self::operand)?,
                index: self.then(Self::operand)?,
            },
            "shufflevector" => Operation::Shuffle {
                first: self.operand()?,
                second: self.then(Self::operand)?,
                mask: self.then(Self::operand)?,
            },
            _ => Operation::Other {
                opcode: opcode.to_owned(),
                rest: self.tokens_until(Self::is_at_attachments)?,
            },
        })
    }

    pub(super) fn flags(&mut self) -> Flags {
        std::iter::from_fn(|| self.take_word(Flag::from_keyword)).collect()
    }

    pub(super) fn cast(&mut self, op: CastOp, flags: Flags) -> Result<Operation> {
        let value = self.operand()?;
        self.word("to")?;
        Ok(Operation::Cast { op, flags, value, to: self.ty()? })
    }

    fn phi(&mut self) -> Result<Operation> {
        let (flags, ty, mut incoming) = (self.flags(), self.ty()?, Vec::new());
        if self.peek() == Token::Punct('[') {
            incoming.push(self.incoming()?);
            incoming.extend(self.further(Self::incoming)?);
        }
        Ok(Operation::Phi { flags, ty, incoming })
    }

    fn incoming(&mut self) -> Result<(Value, Local)> {
        self.enclosed(SQUARE, |parser| Ok((parser.value()?, parser.then(Self::local)?)))
    }

    fn target(&mut self) -> Result<Local> {
        self.word("label")?;
        self.local()
    }

    /// Each case has a line of its own.
    fn switch(&mut self) -> Result<Operation> {
        let (value, default, mut cases) = (self.operand()?, self.then(Self::target)?, Vec::new());
        self.punct('[')?;
        while !self.eat_punct(']') {
            if !self.eat(Token::Newline) {
                cases.push((self.operand()?, self.then(Self::target)?));
            }
        }
        Ok(Operation::Switch { value, default, cases })
    }
}
