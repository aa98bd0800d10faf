//! Global variables and aliases.

use super::parser::{Parser, Result};
use crate::keyword::Linkage;
use crate::lex::Token;
use crate::module::{Alias, Global, Module};

/// The words that end the qualifiers.
const AFTER_QUALIFIERS: [&str; 5] =
    ["addrspace", "externally_initialized", "global", "constant", "alias"];

impl Parser<'_> {
    /// A line that starts with `@`.
    pub(super) fn global_or_alias(&mut self, module: &mut Module) -> Result<()> {
        let symbol = self.symbol()?;
        self.punct('=')?;
        let linkage = self.take_word(Linkage::from_keyword);
        let qualifiers =
            self.attributes_until(|parser| AFTER_QUALIFIERS.contains(&parser.spelling()))?;
        if self.eat_word("alias") {
            module.aliases.push(Alias { symbol, linkage, qualifiers, target: self.all_tokens()? });
            return Ok(());
        }

        let space = self.address_space()?;
        let is_externally_initialized = self.eat_word("externally_initialized");
        let is_constant = self.eat_word("constant");
        if !is_constant {
            self.word("global")?;
        }
        let plain = Global::external(symbol, space, self.ty()?);
        let mut global =
            Global { linkage, qualifiers, is_externally_initialized, is_constant, ..plain };
        if !matches!(linkage, Some(Linkage::External | Linkage::ExternWeak)) {
            global.initializer = Some(self.value()?);
        }
        while !self.is_at_attachments() && self.eat_punct(',') {
            if self.eat_word("align") {
                global.align = Some(self.number()?);
            } else {
                global.extras.push(self.tokens_until(|parser| parser.peek() == Token::Punct(','))?);
            }
        }
        global.attachments = self.attachments()?;
        module.globals.push(global);
        Ok(())
    }
}
