//! Functions and their blocks.

use super::parser::{Parser, Result, name};
use crate::keyword::Linkage;
use crate::lex::Token;
use crate::module::{Block, Function, Parameter};
use crate::name::Local;

/// The words that end a function's attributes.
const EXTRAS: [&str; 8] =
    ["section", "partition", "comdat", "align", "gc", "prefix", "prologue", "personality"];

impl Parser<'_> {
    /// What follows `declare`.
    pub(super) fn declaration(&mut self) -> Result<Function> {
        let attachments = self.attachments()?;
        Ok(Function { attachments, ..self.signature()? })
    }

    /// What follows `define`.
    pub(super) fn definition(&mut self) -> Result<Function> {
        let signature = self.signature()?;
        Ok(Function { attachments: self.attachments()?, blocks: self.blocks()?, ..signature })
    }

    fn signature(&mut self) -> Result<Function> {
        let linkage = self.take_word(Linkage::from_keyword);
        let prefix = self.attributes_until(Self::is_at_type)?;
        let (result, symbol) = (self.ty()?, self.symbol()?);
        let (params, is_variadic) = self.parameter_list(Self::parameter)?;
        let attributes = self.attributes_until(|parser| EXTRAS.contains(&parser.spelling()))?;
        let extras = self.tokens_until(|parser| {
            let is_body =
                (parser.peek(), parser.peek_second()) == (Token::Punct('{'), Token::Newline);
            is_body || matches!(parser.peek(), Token::Metadata(_))
        })?;
        let plain = Function::new(result, symbol, params);
        Ok(Function { linkage, prefix, is_variadic, attributes, extras, ..plain })
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let (ty, attributes) = (self.ty()?, self.attributes()?);
        let name = matches!(self.peek(), Token::Local(_)).then(|| self.local()).transpose()?;
        Ok(Parameter { ty, attributes, name })
    }

    fn blocks(&mut self) -> Result<Vec<Block>> {
        self.punct('{')?;
        self.line_end()?;
        let mut blocks = Vec::new();
        loop {
            let mut block = Block { label: self.label()?, instructions: Vec::new() };
            while self.peek() != Token::Punct('}') && self.peek_second() != Token::Punct(':') {
                block.instructions.push(self.instruction()?);
                self.line_end()?;
            }
            if block.instructions.is_empty() {
                return Err(self.expected("an instruction"));
            }
            blocks.push(block);
            if self.eat_punct('}') {
                return Ok(blocks);
            }
        }
    }

    fn label(&mut self) -> Result<Option<Local>> {
        let (Token::Word(text) | Token::Number(text) | Token::String(text), Token::Punct(':')) =
            (self.peek(), self.peek_second())
        else {
            return Ok(None);
        };
        self.advance();
        self.advance();
        self.line_end()?;
        Ok(Some(Local(name(text))))
    }
}
