//! A recursive-descent parser. This file holds the cursor; its neighbours hold the grammar.

mod body;
mod literal;
mod module;
mod operand;
mod variable;

use crate::Module;
use crate::lex::{Token, tokenize};

/// How long a module's text may be.
pub const MAX_BYTES: usize = 64 << 20;

/// How deep scopes, vectors and initial values may nest.
pub const MAX_NESTING: u32 = 64;

/// Text that is not PTX.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ParseError {
    /// The line, from 1.
    pub line: u32,
    /// What is wrong there.
    pub message: String,
}

type Result<T> = std::result::Result<T, ParseError>;

/// Parses a whole PTX module.
pub fn parse(text: &str) -> Result<Module<'_>> {
    Parser { tokens: tokenize(text)?, position: 0, depth: 0, skips_bodies: false }.module()
}

/// Parses a module's declarations and leaves each function's body empty, whatever is in it.
pub fn parse_outline(text: &str) -> Result<Module<'_>> {
    Parser { tokens: tokenize(text)?, position: 0, depth: 0, skips_bodies: true }.module()
}

struct Parser<'a> {
    tokens: Vec<(Token<'a>, u32)>,
    position: usize,
    depth: u32,
    skips_bodies: bool,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.position].0
    }

    fn line(&self) -> u32 {
        self.tokens[self.position].1
    }

    fn advance(&mut self) {
        self.position = (self.position + 1).min(self.tokens.len() - 1);
    }

    /// Consumes the next token if `accept` makes something of it.
    fn take<T>(&mut self, accept: impl FnOnce(Token<'a>) -> Option<T>) -> Option<T> {
        let value = accept(self.peek())?;
        self.advance();
        Some(value)
    }

    fn eat(&mut self, expected: Token<'_>) -> bool {
        self.take(|token| (token == expected).then_some(())).is_some()
    }

    fn eat_punct(&mut self, expected: char) -> bool {
        self.eat(Token::Punct(expected))
    }

    fn eat_dotted(&mut self) -> Option<&'a str> {
        self.take(|token| if let Token::Dotted(word) = token { Some(word) } else { None })
    }

    fn expect(&mut self, expected: Token<'_>) -> Result<()> {
        if self.eat(expected) { Ok(()) } else { Err(self.expected(&expected.to_string())) }
    }

    fn punct(&mut self, expected: char) -> Result<()> {
        self.expect(Token::Punct(expected))
    }

    fn name(&mut self) -> Result<&'a str> {
        self.take(|token| if let Token::Name(name) = token { Some(name) } else { None })
            .ok_or_else(|| self.expected("a name"))
    }

    fn integer<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.take(|token| match token {
            Token::Number(digits) => literal::integer(digits)?.try_into().ok(),
            _ => None,
        })
        .ok_or_else(|| self.expected("an integer in range"))
    }

    /// One or more of `item`, with commas between.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat_punct(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of `item`, with commas between, and then `close`.
    fn list_until<T>(&mut self, close: char, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat_punct(close) {
            return Ok(Vec::new());
        }
        let items = self.nested(|parser| parser.separated(item))?;
        self.punct(close)?;
        Ok(items)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.error(format!("nested more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn skip_past(&mut self, last: char) -> Result<()> {
        while !matches!(self.peek(), Token::End) && self.peek() != Token::Punct(last) {
            self.advance();
        }
        self.punct(last)
    }

    fn expected(&self, what: &str) -> ParseError {
        self.error(format!("expected {what}, found {}", self.peek()))
    }

    fn error(&self, message: String) -> ParseError {
        ParseError { line: self.line(), message }
    }
}
