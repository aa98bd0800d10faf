//! Values, and the constants among them.

use super::parser::{ANGLE, CURLY, Parser, ROUND, Result, SQUARE};
use crate::code::{Operand, Operation, Value};
use crate::keyword::{BinaryOp, CastOp};
use crate::lex::Token;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> Result<Operand> {
        let ty = self.ty()?;
        Ok(Operand { value: self.value_of(&ty)?, ty })
    }

    pub(super) fn value_of(&mut self, ty: &Type) -> Result<Value> {
        match ty {
            Type::Metadata => Ok(Value::Metadata(Box::new(self.metadata()?))),
            _ => self.value(),
        }
    }

    /// Whether a value comes next, rather than one more attribute.
    pub(super) fn is_at_value(&self) -> bool {
        let Token::Word(word) = self.peek() else { return true };
        simple_constant(word).is_some()
            || matches!(word, "c" | "splat" | "blockaddress" | "getelementptr")
            || CastOp::from_keyword(word).is_some()
            || BinaryOp::from_keyword(word).is_some()
    }

    pub(super) fn value(&mut self) -> Result<Value> {
        Ok(match self.peek() {
            Token::Local(_) => Value::Local(self.local()?),
            Token::Global(_) => Value::Symbol(self.symbol()?),
            Token::Number(text) => {
                self.advance();
                number(text)
            }
            Token::Punct('[') => Value::Array(self.list(SQUARE, Self::operand)?),
            Token::Punct('{') => self.struct_value(false)?,
            Token::Punct('<') if self.peek_second() == Token::Punct('{') => {
                self.enclosed(ANGLE, |parser| parser.struct_value(true))?
            }
            Token::Punct('<') => Value::Vector(self.list(ANGLE, Self::operand)?),
            _ if let Some(constant) = self.take_word(simple_constant) => constant,
            _ if self.eat_word("c") => Value::Bytes(self.string()?),
            _ if self.eat_word("splat") => {
                Value::Splat(Box::new(self.enclosed(ROUND, Self::operand)?))
            }
            _ if self.eat_word("blockaddress") => self.enclosed(ROUND, |parser| {
                Ok(Value::BlockAddress(Box::new((parser.symbol()?, parser.then(Self::local)?))))
            })?,
            _ => Value::Expression(Box::new(self.expression()?)),
        })
    }

    fn struct_value(&mut self, is_packed: bool) -> Result<Value> {
        Ok(Value::Struct { fields: self.list(CURLY, Self::operand)?, is_packed })
    }

    /// Its operands are in brackets, and each has its type.
    fn expression(&mut self) -> Result<Operation> {
        if let Some(op) = self.take_word(CastOp::from_keyword) {
            let flags = self.flags();
            self.enclosed(ROUND, |parser| parser.cast(op, flags))
        } else if let Some(op) = self.take_word(BinaryOp::from_keyword) {
            let flags = self.flags();
            self.enclosed(ROUND, |parser| {
                let (left, right) = (parser.operand()?, parser.then(Self::operand)?.value);
                Ok(Operation::Binary { op, flags, left, right })
            })
        } else if self.eat_word("getelementptr") {
            let flags = self.flags();
            self.enclosed(ROUND, |parser| parser.element_pointer(flags))
        } else {
            Err(self.expected("a value"))
        }
    }
}

fn simple_constant(word: &str) -> Option<Value> {
    Some(match word {
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        "null" => Value::Null,
        "none" => Value::NoToken,
        "undef" => Value::Undef,
        "poison" => Value::Poison,
        "zeroinitializer" => Value::Zero,
        _ => return None,
    })
}

fn number(text: &str) -> Value {
    if let Ok(integer) = text.parse() {
        Value::Integer(integer)
    } else if text.contains(['.', 'x']) {
        Value::Float(text.to_owned())
    } else {
        Value::WideInteger(text.to_owned())
    }
}
