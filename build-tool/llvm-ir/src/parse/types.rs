//! Types.

use super::parser::{ANGLE, CURLY, Parser, ROUND, Result, SQUARE};
use crate::keyword::FloatType;
use crate::lex::Token;
use crate::name::TypeName;
use crate::types::{AddressSpace, Type};

impl Parser<'_> {
    pub(super) fn is_at_type(&self) -> bool {
        match self.peek() {
            Token::Word(word) => word_type(word).is_some(),
            token => matches!(token, Token::Local(_) | Token::Punct('[' | '{' | '<')),
        }
    }

    pub(super) fn ty(&mut self) -> Result<Type> {
        let ty = self.type_without_parameters()?;
        if self.peek() != Token::Punct('(') {
            return Ok(ty);
        }
        let (params, is_variadic) = self.parameter_list(Self::ty)?;
        Ok(Type::Function { result: Box::new(ty), params, is_variadic })
    }

    /// `(items, ...)`, and whether it has the dots.
    pub(super) fn parameter_list<T>(
        &mut self,
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        let mut is_variadic = false;
        let items = self.list(ROUND, |parser| {
            is_variadic = is_variadic || parser.eat_word("...");
            if is_variadic { Ok(None) } else { item(parser).map(Some) }
        })?;
        Ok((items.into_iter().flatten().collect(), is_variadic))
    }

    fn type_without_parameters(&mut self) -> Result<Type> {
        match self.peek() {
            Token::Local(_) => Ok(Type::Named(TypeName(self.local()?.0))),
            Token::Punct('{') => self.struct_type(false),
            Token::Punct('<') if self.peek_second() == Token::Punct('{') => {
                self.enclosed(ANGLE, |parser| parser.struct_type(true))
            }
            Token::Punct('<') => self.enclosed(ANGLE, |parser| {
                Ok(Type::Vector { len: parser.number()?, element: parser.element_type()? })
            }),
            Token::Punct('[') => self.enclosed(SQUARE, |parser| {
                Ok(Type::Array { len: parser.number()?, element: parser.element_type()? })
            }),
            _ => match self.take_word(word_type) {
                Some(Type::Pointer(_)) => Ok(Type::Pointer(self.address_space()?)),
                Some(ty) => Ok(ty),
                None => Err(self.expected("a type")),
            },
        }
    }

    fn struct_type(&mut self, is_packed: bool) -> Result<Type> {
        Ok(Type::Struct { fields: self.list(CURLY, Self::ty)?, is_packed })
    }

    fn element_type(&mut self) -> Result<Box<Type>> {
        self.word("x")?;
        self.ty().map(Box::new)
    }

    /// `addrspace(N)`, or nothing for space 0.
    pub(super) fn address_space(&mut self) -> Result<AddressSpace> {
        if self.eat_word("addrspace") {
            self.enclosed(ROUND, Self::number).map(AddressSpace)
        } else {
            Ok(AddressSpace(0))
        }
    }
}

fn word_type(word: &str) -> Option<Type> {
    match word {
        "ptr" => Some(Type::POINTER),
        "void" => Some(Type::Void),
        "opaque" => Some(Type::Opaque),
        "label" => Some(Type::Label),
        "metadata" => Some(Type::Metadata),
        "token" => Some(Type::Token),
        _ if let Some(bits) = word.strip_prefix('i') => bits.parse().ok().map(Type::Integer),
        _ => FloatType::from_keyword(word).map(Type::Float),
    }
}
