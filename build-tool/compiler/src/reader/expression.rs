//! Parses what follows `@requires`.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, suggest};
use crate::interface::{Buffer, Condition, Data, Param, Passing, Term, Test};

/// This also bounds how deep an expression nests.
const MAX_TOKENS: usize = 200;

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 5] =
    [&["or"], &["and"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

const SHAPE: [&str; 7] =
    ["grid.x", "grid.y", "grid.z", "block.x", "block.y", "block.z", "shared_bytes"];

/// A mistake, with the bytes of the expression that it is about.
pub(super) type Mistake = (Range<usize>, Diagnostic);

enum Node {
    Integer(Term),
    Truth(Test),
    Null,
    /// An optional buffer, which only `null` can be compared with.
    Optional(usize),
}

type Spanned = (Range<usize>, Node);

struct Parser<'a> {
    text: &'a str,
    /// The last one first.
    tokens: Vec<Range<usize>>,
    params: &'a [Param],
}

pub(super) fn parse(text: &str, params: &[Param]) -> Result<Condition, Mistake> {
    let mut parser = Parser { text, tokens: tokenize(text), params };
    if parser.tokens.len() > MAX_TOKENS {
        let cause = format!("this `@requires` has more than {MAX_TOKENS} words and signs");
        return Err(mistake(0..text.len(), cause, "split it into several"));
    }
    let node = parser.level(0)?;
    match parser.tokens.pop() {
        None => parser.condition(node),
        Some(span) => {
            let fix = match &text[span.clone()] {
                "&&" | "," => "write `and`".to_owned(),
                "||" => "write `or`".to_owned(),
                "=" => "write `==`".to_owned(),
                _ => format!(
                    "use one of `{}`, and put prose on another line",
                    LEVELS.concat().join("`, `")
                ),
            };
            Err(mistake(
                span.clone(),
                format!("expected an operator, found `{}`", &text[span]),
                fix,
            ))
        }
    }
}

/// Reads an integer as Zig writes them.
pub(super) fn literal(word: &str) -> Option<i128> {
    let digits = word.replace('_', "");
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((&digits, 10));
    i128::from_str_radix(digits, radix).ok()
}

fn mistake(span: Range<usize>, cause: impl Into<String>, fix: impl Into<String>) -> Mistake {
    (span, Diagnostic::error(cause).help(fix))
}

fn tokenize(text: &str) -> Vec<Range<usize>> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let is_sign = |c: char| "<>=!&|".contains(c);
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let run = |class: &dyn Fn(char) -> bool| {
            text[start..].find(|c| !class(c)).unwrap_or(text.len() - start)
        };
        let len = run(&is_word).max(run(&is_sign)).max(first.len_utf8());
        tokens.extend((!first.is_whitespace()).then_some(start..start + len));
        start += len;
    }
    tokens.reverse();
    tokens
}

impl<'a> Parser<'a> {
    fn take(&mut self, wanted: &[&str]) -> Option<(&'a str, Range<usize>)> {
        let text = self.text;
        let span = self.tokens.pop_if(|span| wanted.contains(&&text[span.clone()]))?;
        Some((&text[span.clone()], span))
    }

    fn level(&mut self, level: usize) -> Result<Spanned, Mistake> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.level(level + 1)?;
        while let Some((operator, _)) = self.take(operators) {
            let right = self.level(level + 1)?;
            left = (left.0.start..right.0.end, self.combine(left, operator, right)?);
        }
        Ok(left)
    }

    fn combine(&self, left: Spanned, operator: &str, right: Spanned) -> Result<Node, Mistake> {
        if let (
            (Node::Optional(param), Node::Null) | (Node::Null, Node::Optional(param)),
            "==" | "!=",
        ) = ((&left.1, &right.1), operator)
        {
            return Ok(Node::Truth(Test::IsNull { param: *param, expected: operator == "==" }));
        }
        if let "and" | "or" = operator {
            let parts = Box::new([self.condition(left)?, self.condition(right)?]);
            return Ok(Node::Truth(if operator == "and" {
                Test::And(parts)
            } else {
                Test::Or(parts)
            }));
        }
        let sides = [self.integer(left)?, self.integer(right)?];
        Ok(match operator.chars().next() {
            Some(sign @ ('+' | '-' | '*' | '/' | '%')) => {
                Node::Integer(Term::Arithmetic(sign, Box::new(sides.map(|(_, term)| term))))
            }
            _ => Node::Truth(Test::Compare { sides, relation: operator.to_owned() }),
        })
    }

    fn condition(&self, (span, node): Spanned) -> Result<Condition, Mistake> {
        let text = self.text[span.clone()].to_owned();
        match node {
            Node::Truth(test) => Ok(Condition { text, test }),
            _ => Err(mistake(
                span,
                format!("`{text}` is not true or false"),
                "compare it with something, as in `x.len >= n`",
            )),
        }
    }

    fn integer(&self, (span, node): Spanned) -> Result<(String, Term), Mistake> {
        let text = &self.text[span.clone()];
        let fix = match node {
            Node::Integer(term) => return Ok((text.to_owned(), term)),
            Node::Truth(_) => "join comparisons with `and` or `or`".to_owned(),
            Node::Null => "only an optional buffer can be compared with it".to_owned(),
            Node::Optional(_) => format!("write `{text}.len`, or `{text} == null`"),
        };
        Err(mistake(span, format!("`{text}` is not an integer"), fix))
    }

    fn operand(&mut self) -> Result<Spanned, Mistake> {
        if let Some((_, open)) = self.take(&["("]) {
            let (_, node) = self.level(0)?;
            let unclosed = || mistake(open.clone(), "this `(` is not closed", "add a `)`");
            return Ok((open.start..self.take(&[")"]).ok_or_else(unclosed)?.1.end, node));
        }
        if let Some((_, minus)) = self.take(&["-"]) {
            let operand = self.operand()?;
            let span = minus.start..operand.0.end;
            return Ok((
                span,
                Node::Integer(match self.integer(operand)?.1 {
                    Term::Literal(value) => Term::Literal(-value),
                    term => Term::Arithmetic('-', Box::new([Term::Literal(0), term])),
                }),
            ));
        }
        let end = self.text.len();
        let span = self.tokens.pop().ok_or_else(|| {
            mistake(
                end..end + 1,
                "this `@requires` ends too early",
                "write a whole condition on one line, such as `x.len >= n`",
            )
        })?;
        let node = self.word(&self.text[span.clone()]);
        node.map(|node| (span.clone(), node)).map_err(|error| (span, error))
    }

    fn word(&self, word: &str) -> Result<Node, Diagnostic> {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            let invalid = || {
                Diagnostic::error(format!("`{word}` is not an integer below 2^127"))
                    .help("write one as in `1024`, `1_000` or `0xff`")
            };
            return literal(word)
                .map(|value| Node::Integer(Term::Literal(value)))
                .ok_or_else(invalid);
        }
        let mut known = self.names();
        if let Some(index) = known.iter().position(|(name, _)| name == word) {
            return Ok(known.swap_remove(index).1);
        }
        let name = word.split('.').next().unwrap_or(word);
        let param = self.params.iter().find(|param| param.name.as_deref() == Some(name));
        Err(match param {
            Some(Param { passing: Passing::Buffer(_), .. }) => {
                Diagnostic::error(format!("`{word}` is not an integer"))
                    .help(format!("the length of the buffer is `{name}.len`"))
            }
            Some(param) => Diagnostic::error(format!(
                "`@requires` cannot use `{word}`: `{name}` is a `{}`",
                param.zig_type
            ))
            .help("use integer parameters and the lengths of buffers"),
            None => Diagnostic::error(format!("`{word}` is not a parameter of this kernel"))
                .help(suggest(word, known.iter().map(|(name, _)| &**name))),
        })
    }

    /// A parameter comes before what it hides.
    fn names(&self) -> Vec<(String, Node)> {
        let mut names = Vec::new();
        for (index, param) in self.params.iter().enumerate() {
            let Some(name) = param.name.clone() else { continue };
            match param.passing {
                Passing::Value(Data::Int { .. } | Data::Size { .. }) => {
                    names.push((name, Node::Integer(Term::Param(index))))
                }
                Passing::Value(_) => {}
                Passing::Buffer(Buffer { optional, .. }) => {
                    names.push((format!("{name}.len"), Node::Integer(Term::Len(index))));
                    names.extend(optional.then_some((name, Node::Optional(index))));
                }
            }
        }
        let shape =
            (0..3).map(Term::Grid).chain((0..3).map(Term::Block)).chain([Term::SharedBytes]);
        names.extend(SHAPE.map(String::from).into_iter().zip(shape.map(Node::Integer)));
        names.push(("null".to_owned(), Node::Null));
        names
    }
}
