//! The statements of a function.

use super::parser::{Parser, Result};
use crate::error::ParseError;
use crate::lex::Token;
use crate::opcode::is_opcode;
use crate::syntax::{Instruction, Linkage, Location, Operand, Statement};

impl<'a> Parser<'_, 'a> {
    pub(super) fn scope(&mut self) -> Result<Vec<Statement<'a>>> {
        self.punct('{')?;
        self.nested(|parser| {
            let mut statements = Vec::new();
            while !parser.eat_punct('}') {
                parser.statement(&mut statements)?;
            }
            Ok(statements)
        })
    }

    fn statement(&mut self, out: &mut Vec<Statement<'a>>) -> Result<()> {
        let line = self.line();
        if self.eat_line_marker() {
            return Ok(());
        }
        match self.peek() {
            Token::Punct('{') if self.skips_bodies => _ = self.scope()?,
            token if self.skips_bodies && token != Token::End => self.advance(),
            Token::Punct('{') => out.push(Statement::Scope(self.scope()?)),
            Token::Punct('@') => {
                self.advance();
                let wrap = if self.eat_punct('!') { Operand::Not } else { Operand::Name };
                let guard = wrap(self.name()?);
                let opcode = self.name()?;
                out.push(self.instruction(line, Some(guard), opcode)?);
            }
            Token::Dotted("loc") => out.push(Statement::Location(self.location()?)),
            Token::Dotted("pragma") => self.skip_past(';')?,
            Token::Dotted(_) => {
                out.extend(
                    self.declaration(Linkage::Private)?.into_iter().map(Statement::Variable),
                );
            }
            Token::Name(name) => {
                self.advance();
                if self.eat_punct(':') {
                    out.push(self.labelled(name)?);
                } else {
                    out.push(self.instruction(line, None, name)?);
                }
            }
            _ => return Err(self.expected("an instruction or `}`")),
        }
        Ok(())
    }

    fn labelled(&mut self, label: &'a str) -> Result<Statement<'a>> {
        if self.eat(Token::Dotted("branchtargets")) {
            let targets = self.separated(Self::name)?;
            self.punct(';')?;
            return Ok(Statement::BranchTargets(label, targets));
        }
        // These directives only help the assembler with an indirect call; the callee carries the same information.
        if let Token::Dotted("callprototype" | "calltargets") = self.peek() {
            self.skip_past(';')?;
        }
        Ok(Statement::Label(label))
    }

    fn instruction(
        &mut self,
        line: u32,
        guard: Option<Operand<'a>>,
        opcode: &'a str,
    ) -> Result<Statement<'a>> {
        if !is_opcode(opcode) && !self.is_newer {
            return Err(ParseError {
                line,
                message: format!("`{opcode}` is not a PTX instruction"),
            });
        }
        let modifiers = std::iter::from_fn(|| self.eat_dotted()).collect();
        self.is_call = opcode == "call";
        let operands = self.list_until(';', Self::operand)?;
        self.is_call = false;
        Ok(Statement::Instruction(Instruction { line, guard, opcode, modifiers, operands }))
    }

    pub(crate) fn location(&mut self) -> Result<Location> {
        Ok(self.location_and_call()?.0)
    }

    /// A `.loc`, and where its function has been inlined.
    pub(crate) fn location_and_call(&mut self) -> Result<(Location, Option<Location>)> {
        self.advance();
        let location = self.position_in_file()?;
        if self.eat_punct(',') {
            self.expect(Token::Name("function_name"))?;
            self.operand()?;
            self.punct(',')?;
            self.expect(Token::Name("inlined_at"))?;
            return Ok((location, Some(self.position_in_file()?)));
        }
        Ok((location, None))
    }

    fn position_in_file(&mut self) -> Result<Location> {
        Ok(Location { file: self.integer()?, line: self.integer()?, column: self.integer()? })
    }
}
