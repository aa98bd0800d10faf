//! Metadata, and its attachments to other things.

use smol_str::SmolStr;

use super::parser::{CURLY, Parser, ROUND, Result};
use crate::code::{Attachments, Metadata, Operand};
use crate::lex::Token;
use crate::name::NodeId;

impl Parser<'_> {
    pub(super) fn metadata(&mut self) -> Result<Metadata> {
        Ok(match self.peek() {
            _ if let Some(id) = self.eat_node() => Metadata::Node(id),
            Token::Metadata(kind) => {
                self.advance();
                Metadata::Record { kind: kind.into(), fields: self.list(ROUND, Self::field)? }
            }
            Token::Punct('!') => {
                self.advance();
                match self.peek() {
                    Token::String(_) => Metadata::Text(self.string()?),
                    _ => Metadata::Tuple(self.list(CURLY, Self::metadata)?),
                }
            }
            Token::String(_) => Metadata::String(self.string()?),
            Token::Number(text) => {
                self.advance();
                text.parse().map_or_else(|_| Metadata::Word(text.to_owned()), Metadata::Integer)
            }
            _ if self.is_at_type() => {
                Metadata::Value(Box::new(self.operand_that_is_not_metadata()?))
            }
            _ => Metadata::Word(self.alternatives()?),
        })
    }

    /// Metadata wrapped as a value wrapped as metadata would nest without brackets, and so bypass
    /// the nesting limit.
    fn operand_that_is_not_metadata(&mut self) -> Result<Operand> {
        match self.peek() {
            Token::Word("metadata") => Err(self.expected("a value")),
            _ => self.operand(),
        }
    }

    /// `A | B`
    fn alternatives(&mut self) -> Result<String> {
        let mut words = self.any_word()?.to_owned();
        while self.eat_punct('|') {
            words += " | ";
            words += self.spelling();
            self.advance();
        }
        Ok(words)
    }

    fn field(&mut self) -> Result<(Option<SmolStr>, Metadata)> {
        let mut name = None;
        if self.peek_second() == Token::Punct(':') {
            name = Some(self.any_word()?.into());
            self.advance();
        }
        Ok((name, self.metadata()?))
    }

    pub(super) fn eat_node(&mut self) -> Option<NodeId> {
        let Token::Metadata(text) = self.peek() else { return None };
        let number = text.parse().ok()?;
        self.advance();
        Some(NodeId(number))
    }

    pub(super) fn is_at_attachments(&self) -> bool {
        self.peek() == Token::Punct(',') && matches!(self.peek_second(), Token::Metadata(_))
    }

    /// A function's attachments have no commas before them.
    pub(super) fn attachments(&mut self) -> Result<Attachments> {
        let mut attachments = Attachments::default();
        loop {
            if self.is_at_attachments() {
                self.advance();
            }
            let Token::Metadata(kind) = self.peek() else { return Ok(attachments) };
            self.advance();
            let node = self.eat_node().ok_or_else(|| self.expected("the number of a node"))?;
            if kind == "dbg" && attachments.debug.is_none() {
                attachments.debug = Some(node);
            } else {
                attachments.others.push((kind.to_owned(), node));
            }
        }
    }
}
