//! Calls, of inline assembly too.

use super::parser::{Parser, ROUND, Result, SQUARE};
use crate::code::{Argument, Call, Callee, Operand, Operation};
use crate::lex::Token;
use crate::types::Type;

impl Parser<'_> {
    /// What follows the word `call`.
    pub(super) fn call(&mut self, marker: Option<&str>) -> Result<Operation> {
        Ok(Operation::Call(Box::new(Call {
            marker: marker.map(str::to_owned),
            flags: self.flags(),
            prefix: self.attributes_until(Self::is_at_type)?,
            ty: self.ty()?,
            callee: self.callee()?,
            arguments: self.list(ROUND, Self::argument)?,
            attributes: self.attributes()?,
            bundles: match self.peek() {
                Token::Punct('[') => self.list(SQUARE, Self::bundle)?,
                _ => Vec::new(),
            },
        })))
    }

    fn callee(&mut self) -> Result<Callee> {
        if !self.eat_word("asm") {
            return self.value().map(Callee::Value);
        }
        Ok(Callee::Assembly {
            keywords: std::iter::from_fn(|| self.take_word(|word| Some(word.to_owned()))).collect(),
            template: self.string()?,
            constraints: self.then(Self::string)?,
        })
    }

    fn argument(&mut self) -> Result<Argument> {
        let ty = self.ty()?;
        let attributes =
            self.attributes_until(|parser| ty == Type::Metadata || parser.is_at_value())?;
        Ok(Argument { operand: Operand { value: self.value_of(&ty)?, ty }, attributes })
    }

    fn bundle(&mut self) -> Result<(Vec<u8>, Vec<Operand>)> {
        Ok((self.string()?, self.list(ROUND, Self::operand)?))
    }
}
