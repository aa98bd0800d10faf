//! Operands and initial values.

use super::literal;
use super::parser::{Parser, Result};
use crate::lex::Token;
use crate::syntax::Operand;

impl<'a> Parser<'_, 'a> {
    pub(super) fn operand(&mut self) -> Result<Operand<'a>> {
        let base = self.primary()?;
        if !self.eat_punct('+') && self.peek() != Token::Punct('-') {
            return Ok(base);
        }
        match self.number()? {
            Operand::Int(offset) => Ok(Operand::Offset(Box::new(base), offset)),
            _ => Err(self.error("an offset must be an integer".to_owned())),
        }
    }

    fn primary(&mut self) -> Result<Operand<'a>> {
        if self.eat_punct('[') {
            return self.list_until(']', Self::operand).map(Operand::Address);
        }
        if self.eat_punct('{') {
            return self.list_until('}', Self::operand).map(Operand::Vector);
        }
        if self.eat_punct('(') {
            return self.list_until(')', Self::operand).map(Operand::List);
        }
        if self.eat_punct('!') {
            return self.name().map(Operand::Not);
        }
        if let Token::Name(name) = self.peek() {
            self.advance();
            return self.named(name);
        }
        match self.number()? {
            Operand::Int(mask) if self.eat_punct('(') => {
                let address = self.nested(Self::operand)?;
                self.punct(')')?;
                Ok(Operand::Mask(mask, Box::new(address)))
            }
            number => Ok(number),
        }
    }

    fn named(&mut self, name: &'a str) -> Result<Operand<'a>> {
        if let Some(component) = self.eat_dotted() {
            Ok(Operand::Component(name, component))
        } else if self.eat_punct('|') {
            Ok(Operand::Pair(name, self.name()?))
        } else if name == "generic" && self.eat_punct('(') {
            let variable = self.name()?;
            self.punct(')')?;
            Ok(Operand::Generic(variable))
        } else {
            Ok(Operand::Name(name))
        }
    }

    fn number(&mut self) -> Result<Operand<'a>> {
        let negative = self.eat_punct('-');
        self.take(|token| {
            if let Token::Number(text) = token { literal::number(text, negative) } else { None }
        })
        .ok_or_else(|| self.expected("an operand"))
    }
}
