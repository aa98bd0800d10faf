//! The parser's position in the text, and the basic steps that all grammar rules use.

use super::literal;
use crate::edits::Span;
use crate::error::{MAX_NESTING, ParseError};
use crate::lex::{Lexeme, Token};

pub(super) type Result<T> = std::result::Result<T, ParseError>;

pub(crate) struct Parser<'t, 'a> {
    tokens: &'t [Lexeme<'a>],
    position: usize,
    depth: u32,
    pub(crate) skips_bodies: bool,
    /// Whether the text is of a later version, which may have other instructions.
    pub(super) is_newer: bool,
    /// Whether the parser is among the operands of a call, where parentheses make a list.
    pub(super) is_call: bool,
    /// The span of each function parsed so far.
    pub(crate) function_spans: Vec<Span>,
}

impl<'t, 'a> Parser<'t, 'a> {
    /// `tokens` go on to the end of the text.
    pub(crate) fn new(tokens: &'t [Lexeme<'a>]) -> Self {
        Self {
            tokens,
            position: 0,
            depth: 0,
            skips_bodies: false,
            is_newer: false,
            is_call: false,
            function_spans: Vec::new(),
        }
    }

    /// Where the next token starts.
    pub(super) fn offset(&self) -> usize {
        self.tokens[self.position].span().start
    }

    /// Where the last token that was consumed ends.
    pub(super) fn consumed(&self) -> usize {
        self.tokens[..self.position].last().map_or(0, |last| last.span().end)
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.tokens[self.position].token
    }

    pub(super) fn peek_ahead(&self, count: usize) -> Token<'a> {
        self.tokens.get(self.position + count).map_or(Token::End, |each| each.token)
    }

    /// Skips the preprocessor's `#line 12 "file"`, if one comes next.
    pub(super) fn eat_line_marker(&mut self) -> bool {
        let line = self.line();
        let is_marker = self.peek() == Token::Punct('#')
            && matches!(self.peek_ahead(1), Token::Name("line") | Token::Number(_));
        while is_marker && self.line() == line && self.peek() != Token::End {
            self.advance();
        }
        is_marker
    }

    pub(super) fn line(&self) -> u32 {
        self.tokens[self.position].line
    }

    pub(super) fn advance(&mut self) {
        self.position = (self.position + 1).min(self.tokens.len() - 1);
    }

    /// Consumes the next token if `accept` makes something of it.
    pub(super) fn take<T>(&mut self, accept: impl FnOnce(Token<'a>) -> Option<T>) -> Option<T> {
        let value = accept(self.peek())?;
        self.advance();
        Some(value)
    }

    pub(super) fn eat(&mut self, expected: Token<'_>) -> bool {
        self.take(|token| (token == expected).then_some(())).is_some()
    }

    pub(super) fn eat_punct(&mut self, expected: char) -> bool {
        self.eat(Token::Punct(expected))
    }

    pub(super) fn eat_dotted(&mut self) -> Option<&'a str> {
        self.take(|token| if let Token::Dotted(word) = token { Some(word) } else { None })
    }

    pub(super) fn expect(&mut self, expected: Token<'_>) -> Result<()> {
        if self.eat(expected) { Ok(()) } else { Err(self.expected(&expected.to_string())) }
    }

    pub(super) fn punct(&mut self, expected: char) -> Result<()> {
        self.expect(Token::Punct(expected))
    }

    pub(super) fn name(&mut self) -> Result<&'a str> {
        self.take(|token| if let Token::Name(name) = token { Some(name) } else { None })
            .ok_or_else(|| self.expected("a name"))
    }

    pub(super) fn integer<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.take(|token| match token {
            Token::Number(digits) => literal::integer(digits)?.try_into().ok(),
            _ => None,
        })
        .ok_or_else(|| self.expected("an integer in range"))
    }

    /// One or more of `item`, with commas between.
    pub(super) fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat_punct(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of `item`, with commas between, and then `close`.
    pub(super) fn list_until<T>(
        &mut self,
        close: char,
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.eat_punct(close) {
            return Ok(Vec::new());
        }
        let items = self.nested(|parser| parser.separated(item))?;
        self.punct(close)?;
        Ok(items)
    }

    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.error(format!("nested more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    pub(super) fn skip_past(&mut self, last: char) -> Result<()> {
        while !matches!(self.peek(), Token::End) && self.peek() != Token::Punct(last) {
            self.advance();
        }
        self.punct(last)
    }

    /// Skips a `(`, and all up to its `)`.
    pub(super) fn skip_brackets(&mut self) -> Result<()> {
        self.punct('(')?;
        while !matches!(self.peek(), Token::End | Token::Punct(')')) {
            match self.peek() {
                Token::Punct('(') => self.nested(Self::skip_brackets)?,
                _ => self.advance(),
            }
        }
        self.punct(')')
    }

    pub(super) fn expected(&self, what: &str) -> ParseError {
        self.error(format!("expected {what}, found {}", self.peek()))
    }

    pub(super) fn error(&self, message: String) -> ParseError {
        ParseError { line: self.line(), message }
    }
}
