//! Parses what follows a directive.

use std::ops::Range;

use super::names::{Names, Node};
use crate::diagnostic::Diagnostic;
use crate::interface::{Condition, Function, Term, Test};
use crate::source::Directive;

/// This also bounds how deep an expression nests.
const MAX_TOKENS: usize = 200;

/// The operators by precedence, from lowest to highest.
const LEVELS: [&[&str]; 5] =
    [&["or"], &["and"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

const FUNCTIONS: [(&str, Function); 3] =
    [("divCeil", Function::DivCeil), ("min", Function::Min), ("max", Function::Max)];

/// A mistake, with the bytes of the expression that it is about.
pub(super) type Mistake = (Range<usize>, Diagnostic);

type Spanned = (Range<usize>, Node);

struct Parser<'a> {
    directive: &'a str,
    text: &'a str,
    /// The remaining tokens, in reverse order.
    tokens: Vec<Range<usize>>,
    names: Names<'a>,
}

pub(super) fn condition(directive: &Directive<'_>, names: Names<'_>) -> Result<Condition, Mistake> {
    let mut parser = Parser::new(directive, names)?;
    let node = parser.level(0)?;
    parser.end()?;
    parser.condition(node)
}

/// Integers with commas between them, each with its text.
pub(super) fn integers(
    directive: &Directive<'_>,
    names: Names<'_>,
) -> Result<Vec<(String, Term)>, Mistake> {
    let (mut parser, mut list) = (Parser::new(directive, names)?, Vec::new());
    loop {
        let node = parser.level(0)?;
        list.push(parser.integer(node)?);
        if parser.take(&[","]).is_none() {
            return parser.end().map(|()| list);
        }
    }
}

/// Reads an integer as Zig writes them.
fn literal(word: &str) -> Option<i128> {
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

impl<'a> Parser<'a> {
    fn new(directive: &Directive<'a>, names: Names<'a>) -> Result<Self, Mistake> {
        let mut tokens = directive.tokens();
        if tokens.len() > MAX_TOKENS {
            let cause = format!(
                "this `@{}` has more than {MAX_TOKENS} words and operators",
                directive.name
            );
            return Err(mistake(
                0..directive.rest.len(),
                cause,
                "split it into several directives, or move part of it to a `const`",
            ));
        }
        tokens.reverse();
        Ok(Self { directive: directive.name, text: directive.rest, tokens, names })
    }

    fn end(&mut self) -> Result<(), Mistake> {
        let Some(span) = self.tokens.pop() else { return Ok(()) };
        let found = &self.text[span.clone()];
        let fix = match found {
            "&&" | "," => "write `and`".to_owned(),
            "||" => "write `or`".to_owned(),
            "=" => "write `==`".to_owned(),
            _ if self.directive != "requires" && found.starts_with(char::is_alphanumeric) => {
                "put commas between the sizes, and prose on another line".to_owned()
            }
            _ => format!(
                "use one of `{}`, and put prose on another line",
                LEVELS.concat().join("`, `")
            ),
        };
        Err(mistake(span, format!("expected an operator, found `{found}`"), fix))
    }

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
            Node::Truth(_) if self.directive != "requires" => {
                "put a condition in a `@requires`".to_owned()
            }
            Node::Truth(_) => "join comparisons with `and` or `or`".to_owned(),
            Node::Null => "only an optional buffer can be compared with `null`".to_owned(),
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
                    Term::Literal(value) if value > i128::MIN => Term::Literal(-value),
                    term => Term::Arithmetic('-', Box::new([Term::Literal(0), term])),
                }),
            ));
        }
        let end = self.text.len();
        let span = self.tokens.pop().ok_or_else(|| {
            let fix = match self.directive {
                "requires" => "write a whole condition on one line, such as `x.len >= n`",
                _ => "write its numbers on the same line, with commas between them",
            };
            mistake(end..end + 1, format!("this `@{}` ends too early", self.directive), fix)
        })?;
        if self.take(&["("]).is_some() {
            return self.call(span);
        }
        let node = self.word(&self.text[span.clone()]);
        node.map(|node| (span.clone(), node)).map_err(|error| (span, error))
    }

    /// Parses a call, after its name at `span` and the `(`.
    fn call(&mut self, span: Range<usize>) -> Result<Spanned, Mistake> {
        let name = &self.text[span.clone()];
        let Some(&(_, function)) = FUNCTIONS.iter().find(|(own, _)| *own == name) else {
            let fix = match name.ends_with(".len") {
                true => "leave the parentheses out",
                false => "use `divCeil`, `min` or `max`, or compute the result in a `const`",
            };
            return Err(mistake(span, format!("a directive cannot call `{name}`"), fix));
        };
        let mut argument = |after| {
            let node = self.level(0)?;
            let wrong = || {
                mistake(
                    span.clone(),
                    format!("`{name}` takes two integers"),
                    format!("write `{name}(a, b)`"),
                )
            };
            Ok((self.integer(node)?.1, self.take(&[after]).ok_or_else(wrong)?.1.end))
        };
        let ((first, _), (second, end)) = (argument(",")?, argument(")")?);
        Ok((span.start..end, Node::Integer(Term::Call(function, Box::new([first, second])))))
    }

    fn word(&self, word: &str) -> Result<Node, Diagnostic> {
        if word == "@" {
            return Err(Diagnostic::error(
                "the only builtin in a directive is `@sizeOf` of a name",
            )
            .help(
                "write `divCeil`, `min` and `max` without `@`, or compute the result in a `const`",
            ));
        }
        if !word.starts_with(|c: char| c.is_alphanumeric() || "_@".contains(c)) {
            let fix = if word == "!" { "compare it with `false`" } else { "remove it" };
            return Err(
                Diagnostic::error(format!("expected a number or a name, found `{word}`")).help(fix)
            );
        }
        if !word.starts_with(|c: char| c.is_ascii_digit()) {
            return self.names.find(word, self.directive);
        }
        let invalid = || {
            Diagnostic::error(format!("`{word}` is not an integer below 2^127"))
                .help("write an integer such as `1024`, `1_000` or `0xff`")
        };
        literal(word).map(|value| Node::Integer(Term::Literal(value))).ok_or_else(invalid)
    }
}
