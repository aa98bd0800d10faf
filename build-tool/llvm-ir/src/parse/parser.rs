//! The parser's place in the text, and the steps that all of the grammar takes.

use std::str::FromStr;

use crate::error::ParseError;
use crate::lex::{self, Lexeme, Token, unquote};
use crate::name::{Local, Name, Symbol};

/// How deep types, constants and metadata may nest. It keeps the parser within its stack.
const MOST_NESTING: u32 = 200;

pub(super) type Result<T> = std::result::Result<T, ParseError>;

pub(super) struct Parser<'a> {
    text: &'a str,
    pub(super) current: Lexeme<'a>,
    following: Lexeme<'a>,
    previous_end: usize,
    depth: u32,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let current = lex::next(text, 0);
        Self { text, current, following: lex::next(text, current.end), previous_end: 0, depth: 0 }
    }

    pub(super) fn peek(&self) -> Token<'a> {
        self.current.token
    }

    pub(super) fn peek_second(&self) -> Token<'a> {
        self.following.token
    }

    /// The next token as it was written.
    pub(super) fn spelling(&self) -> &'a str {
        &self.text[self.current.start..self.current.end]
    }

    pub(super) fn is_after_space(&self) -> bool {
        self.previous_end < self.current.start
    }

    pub(super) fn advance(&mut self) {
        self.previous_end = self.current.end;
        self.current = self.following;
        self.following = lex::next(self.text, self.following.end);
    }

    /// Consumes the next token if `accept` makes something of it.
    pub(super) fn take<T>(&mut self, accept: impl FnOnce(Token<'a>) -> Option<T>) -> Option<T> {
        let value = accept(self.peek())?;
        self.advance();
        Some(value)
    }

    /// Consumes the next token if it is a word that `accept` knows.
    pub(super) fn take_word<T>(&mut self, accept: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        self.take(|token| if let Token::Word(word) = token { accept(word) } else { None })
    }

    pub(super) fn eat(&mut self, token: Token<'_>) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.advance();
        }
        is_next
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.eat(Token::Word(word))
    }

    pub(super) fn eat_punct(&mut self, punct: char) -> bool {
        self.eat(Token::Punct(punct))
    }

    /// Consumes `, word`.
    pub(super) fn eat_clause(&mut self, word: &str) -> bool {
        self.peek_second() == Token::Word(word) && self.eat_punct(',') && self.eat_word(word)
    }

    pub(super) fn word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub(super) fn punct(&mut self, punct: char) -> Result<()> {
        if self.eat_punct(punct) { Ok(()) } else { Err(self.expected(&format!("`{punct}`"))) }
    }

    pub(super) fn is_at_line_end(&self) -> bool {
        matches!(self.peek(), Token::Newline | Token::End)
    }

    pub(super) fn line_end(&mut self) -> Result<()> {
        if !self.is_at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.advance();
        Ok(())
    }

    pub(super) fn any_word(&mut self) -> Result<&'a str> {
        self.take_word(Some).ok_or_else(|| self.expected("a keyword"))
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Result<T> {
        self.take(|token| if let Token::Number(text) = token { text.parse().ok() } else { None })
            .ok_or_else(|| self.expected("a number in range"))
    }

    pub(super) fn string(&mut self) -> Result<Vec<u8>> {
        self.take(|token| if let Token::String(text) = token { Some(unquote(text)) } else { None })
            .ok_or_else(|| self.expected("a string"))
    }

    pub(super) fn symbol(&mut self) -> Result<Symbol> {
        self.take(|token| if let Token::Global(text) = token { Some(name(text)) } else { None })
            .map(Symbol)
            .ok_or_else(|| self.expected("a name with `@`"))
    }

    pub(super) fn local(&mut self) -> Result<Local> {
        self.take(|token| if let Token::Local(text) = token { Some(name(text)) } else { None })
            .map(Local)
            .ok_or_else(|| self.expected("a name with `%`"))
    }

    /// `, item`
    pub(super) fn then<T>(&mut self, item: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.punct(',')?;
        item(self)
    }

    /// Any number of `, item`, up to a line's attachments or whatever else is not after a comma.
    pub(super) fn further<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !matches!(self.peek_second(), Token::Metadata(_)) && self.eat_punct(',') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `open`, any number of `item` with commas between them, and `close`.
    pub(super) fn list<T>(
        &mut self,
        [open, close]: [char; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.enclosed([open, close], |parser| {
            let mut items = Vec::new();
            while parser.peek() != Token::Punct(close) {
                if !items.is_empty() {
                    parser.punct(',')?;
                }
                items.push(item(parser)?);
            }
            Ok(items)
        })
    }

    /// `open`, `inside` and `close`.
    pub(super) fn enclosed<T>(
        &mut self,
        [open, close]: [char; 2],
        inside: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MOST_NESTING {
            return Err(self.error(format!("this is nested more than {MOST_NESTING} deep")));
        }
        self.punct(open)?;
        self.depth += 1;
        let value = inside(self)?;
        self.depth -= 1;
        self.punct(close)?;
        Ok(value)
    }

    pub(super) fn expected(&self, what: &str) -> ParseError {
        self.error(match self.is_at_line_end() {
            true => format!("expected {what} before the end of the line"),
            false => format!("expected {what}, found `{:.40}`", self.spelling()),
        })
    }

    fn error(&self, message: String) -> ParseError {
        ParseError::new(self.text, self.current.start, message)
    }
}

pub(super) const ROUND: [char; 2] = ['(', ')'];
pub(super) const SQUARE: [char; 2] = ['[', ']'];
pub(super) const CURLY: [char; 2] = ['{', '}'];
pub(super) const ANGLE: [char; 2] = ['<', '>'];

/// From its spelling after a sigil, or before a label's colon.
pub(super) fn name(text: &str) -> Name {
    if text.starts_with('"') {
        Name::Named(unquote(text))
    } else {
        text.parse().map_or_else(|_| Name::new(text), Name::Numbered)
    }
}
