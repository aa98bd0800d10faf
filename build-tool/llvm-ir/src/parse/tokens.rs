//! Syntax that is kept as tokens.

use super::parser::{Parser, Result};
use crate::lex::Token;
use crate::tokens::{Piece, Tokens};

impl Parser<'_> {
    /// Up to the end of the line or a closing bracket, or until `stops` holds outside brackets.
    pub(super) fn tokens_until(&mut self, stops: impl Fn(&Self) -> bool) -> Result<Tokens> {
        let (mut pieces, mut depth) = (Vec::new(), 0usize);
        while !(self.is_at_line_end() || depth == 0 && stops(self)) {
            match self.peek() {
                Token::Punct('(' | '[' | '{' | '<') => depth += 1,
                Token::Punct(')' | ']' | '}' | '>') if depth == 0 => break,
                Token::Punct(')' | ']' | '}' | '>') => depth -= 1,
                Token::Punct('"') => return Err(self.expected("a string that is closed")),
                _ => {}
            }
            if self.is_after_space() && !pieces.is_empty() {
                pieces.push(Piece::Space);
            }
            pieces.push(self.piece()?);
        }
        Ok(Tokens(pieces))
    }

    /// Like [`Self::tokens_until`], with no extra stop condition.
    pub(super) fn all_tokens(&mut self) -> Result<Tokens> {
        self.tokens_until(|_| false)
    }

    fn piece(&mut self) -> Result<Piece> {
        Ok(match self.peek() {
            Token::Global(_) => Piece::Symbol(self.symbol()?),
            Token::Local(_) => Piece::Local(self.local()?),
            Token::Word("addrspace") => Piece::AddressSpace(self.address_space()?),
            _ if let Some(id) = self.eat_node() => Piece::Node(id),
            _ => {
                let spelling = self.spelling().to_owned();
                self.advance();
                Piece::Verbatim(spelling)
            }
        })
    }
}
