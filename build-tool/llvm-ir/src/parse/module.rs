//! What stands at the top level.

use super::parser::{CURLY, Parser, Result};
use crate::error::ParseError;
use crate::lex::Token;
use crate::metadata::Node;
use crate::module::Module;
use crate::name::TypeName;

impl Module {
    /// Reads IR that is laid out as LLVM prints it, with one item or instruction on each line.
    pub fn parse(text: &str) -> std::result::Result<Self, ParseError> {
        let (mut parser, mut module) = (Parser::new(text), Self::default());
        parser.eat(Token::Newline);
        while parser.peek() != Token::End {
            parser.item(&mut module)?;
            parser.line_end()?;
        }
        Ok(module)
    }
}

impl Parser<'_> {
    fn item(&mut self, module: &mut Module) -> Result<()> {
        match self.peek() {
            _ if let Some(id) = self.eat_node() => {
                self.punct('=')?;
                let node = Node { is_distinct: self.eat_word("distinct"), value: self.metadata()? };
                module.nodes.0.insert(id, node);
            }
            Token::Metadata(name) => {
                self.advance();
                self.punct('=')?;
                module.named_metadata.push((name.to_owned(), self.metadata()?));
            }
            Token::Global(_) => self.global_or_alias(module)?,
            Token::Local(_) => {
                let name = TypeName(self.local()?.0);
                self.punct('=')?;
                self.word("type")?;
                module.types.push((name, self.ty()?));
            }
            _ if self.eat_word("define") => module.functions.push(self.definition()?),
            _ if self.eat_word("declare") => module.functions.push(self.declaration()?),
            _ if self.eat_word("attributes") => {
                let number = self.group_number()?;
                self.punct('=')?;
                module.attribute_groups.insert(number, self.enclosed(CURLY, Self::attributes)?);
            }
            Token::Word("source_filename" | "target") => module.header.push(self.all_tokens()?),
            Token::Word("module") => {
                self.word("module")?;
                self.word("asm")?;
                module.assembly.push(self.string()?);
            }
            Token::Word(word) if word.starts_with('$') => module.comdats.push(self.all_tokens()?),
            _ => return Err(self.expected("a definition or a declaration")),
        }
        Ok(())
    }
}
