//! Attributes.

use super::parser::{Parser, ROUND, Result};
use crate::attribute::{Attribute, Attributes};
use crate::lex::Token;

/// The attributes whose argument is a type.
const WITH_TYPE: [&str; 6] = ["byref", "byval", "elementtype", "inalloca", "preallocated", "sret"];

impl Parser<'_> {
    /// Parses attributes, up to the first word for which `stops` is true.
    pub(super) fn attributes_until(&mut self, stops: impl Fn(&Self) -> bool) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            attributes.push(match self.peek() {
                Token::Word(_) if !stops(self) => self.keyword_attribute()?,
                Token::String(_) => {
                    let key = self.string()?;
                    Attribute::Text(key, self.eat_punct('=').then(|| self.string()).transpose()?)
                }
                Token::Hash(_) => Attribute::Group(self.group_number()?),
                _ => return Ok(attributes),
            });
        }
    }

    pub(super) fn attributes(&mut self) -> Result<Attributes> {
        self.attributes_until(|_| false)
    }

    pub(super) fn group_number(&mut self) -> Result<u32> {
        self.take(|token| if let Token::Hash(text) = token { text.parse().ok() } else { None })
            .ok_or_else(|| self.expected("the number of an attribute group"))
    }

    fn keyword_attribute(&mut self) -> Result<Attribute> {
        let name = self.any_word()?;
        Ok(match self.peek() {
            Token::Number(_) if name == "align" => Attribute::Align(self.number()?),
            // A group has `alignstack=8`.
            Token::Punct('=') => {
                self.advance();
                Attribute::Keyword(format!("{name}={}", self.number::<u64>()?))
            }
            Token::Punct('(') if WITH_TYPE.contains(&name) => {
                Attribute::WithType(name.to_owned(), self.enclosed(ROUND, Self::ty)?)
            }
            Token::Punct('(') => {
                Attribute::WithArguments(name.to_owned(), self.enclosed(ROUND, Self::all_tokens)?)
            }
            _ => Attribute::keyword(name),
        })
    }
}
