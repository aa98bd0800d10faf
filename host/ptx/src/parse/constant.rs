//! Constant expressions, which have C's operators and are worked out as they are read.

use super::literal;
use super::parser::{Parser, Result};
use crate::lex::Token;
use crate::syntax::Operand;

/// Binary operators by precedence, lowest first.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy)]
enum Constant {
    Integer {
        bits: u64,
        is_unsigned: bool,
    },
    /// `0f3F800000`, which keeps its bits, and takes part in no arithmetic.
    Single(u32),
    Double(f64),
}

use Constant::{Double, Integer, Single};

impl Constant {
    fn truth(holds: bool) -> Self {
        Integer { bits: holds.into(), is_unsigned: false }
    }
}

impl Parser<'_, '_> {
    pub(super) fn constant(&mut self) -> Result<Operand<'static>> {
        Ok(match self.conditional()? {
            Integer { bits, .. } => Operand::Int(bits),
            Single(bits) => Operand::F32(bits),
            Double(value) => Operand::F64(value.to_bits()),
        })
    }

    fn conditional(&mut self) -> Result<Constant> {
        let condition = self.binary(0)?;
        if !self.eat_punct('?') {
            return Ok(condition);
        }
        let if_true = self.nested(Self::conditional)?;
        self.punct(':')?;
        let if_false = self.nested(Self::conditional)?;
        Ok(if matches!(condition, Integer { bits: 0, .. }) { if_false } else { if_true })
    }

    /// Parses the operators whose precedence level is `loosest` or higher.
    fn binary(&mut self, loosest: usize) -> Result<Constant> {
        let mut left = self.unary()?;
        while let Some((level, operator)) = self.operator().filter(|&(level, _)| level >= loosest) {
            for _ in 0..operator.len() {
                self.advance();
            }
            let right = self.binary(level + 1)?;
            left = apply(operator, left, right)
                .ok_or_else(|| self.error(format!("`{operator}` cannot take these constants")))?;
        }
        Ok(left)
    }

    fn operator(&self) -> Option<(usize, &'static str)> {
        if matches!(self.peek(), Token::Punct(',' | ';' | ']' | '}')) {
            return None;
        }
        let is_next = |operator: &str| {
            // A lone `%` could also start a name.
            let is_at = |(ahead, c)| {
                [Token::Punct(c), Token::Name(operator)].contains(&self.peek_ahead(ahead))
            };
            operator.chars().enumerate().all(is_at)
        };
        let all = OPERATORS
            .iter()
            .enumerate()
            .flat_map(|(level, each)| each.iter().map(move |&name| (level, name)));
        all.filter(|(_, name)| is_next(name)).max_by_key(|(_, name)| name.len())
    }

    fn unary(&mut self) -> Result<Constant> {
        let Token::Punct(operator @ ('-' | '+' | '~' | '!' | '(')) = self.peek() else {
            return self.take(literal_value).ok_or_else(|| self.expected("an operand"));
        };
        self.advance();
        let cast = if operator == '(' { self.eat_dotted() } else { None };
        if operator == '(' {
            let inner = cast.is_none().then(|| self.nested(Self::conditional)).transpose()?;
            self.punct(')')?;
            if let Some(inner) = inner {
                return Ok(inner);
            }
        }
        Ok(match (operator, self.nested(Self::unary)?) {
            ('+', value) => value,
            ('-', Integer { bits, is_unsigned }) => {
                Integer { bits: bits.wrapping_neg(), is_unsigned }
            }
            ('-', Single(bits)) => Single(bits ^ 1 << 31),
            ('-', Double(value)) => Double(-value),
            ('~', Integer { bits, .. }) => Integer { bits: !bits, is_unsigned: true },
            ('!', Integer { bits, .. }) => Constant::truth(bits == 0),
            (_, Integer { bits, .. }) if matches!(cast, Some("u64" | "s64")) => {
                Integer { bits, is_unsigned: cast == Some("u64") }
            }
            _ => return Err(self.error(format!("`{operator}` cannot take this constant"))),
        })
    }
}

fn literal_value(token: Token<'_>) -> Option<Constant> {
    match token {
        Token::Name("WARP_SZ") => Some(Integer { bits: 32, is_unsigned: false }),
        Token::Dotted(digits) => format!(".{digits}").parse().ok().map(Double),
        Token::Number(text) => match literal::number(text)? {
            Operand::Int(bits) => {
                Some(Integer { bits, is_unsigned: text.ends_with('U') || bits >> 63 != 0 })
            }
            Operand::F32(bits) => Some(Single(bits)),
            Operand::F64(bits) => Some(Double(f64::from_bits(bits))),
            _ => None,
        },
        _ => None,
    }
}

fn apply(operator: &str, left: Constant, right: Constant) -> Option<Constant> {
    match (left, right) {
        (Double(a), Double(b)) => match operator {
            "+" => Some(Double(a + b)),
            "-" => Some(Double(a - b)),
            "*" => Some(Double(a * b)),
            "/" => Some(Double(a / b)),
            _ => compare(operator, a, b),
        },
        (Integer { bits: a, is_unsigned: first }, Integer { bits: b, is_unsigned: second }) => {
            let is_unsigned = first || second && !matches!(operator, "<<" | ">>");
            let value =
                |bits: u64| if is_unsigned { i128::from(bits) } else { i128::from(bits as i64) };
            let bits = match operator {
                "+" => a.wrapping_add(b),
                "-" => a.wrapping_sub(b),
                "*" => a.wrapping_mul(b),
                "/" => value(a).checked_div(value(b))? as u64,
                "%" => a.checked_rem(b)?,
                "<<" => a.wrapping_shl(b as u32),
                ">>" => (value(a) >> (b % 64)) as u64,
                "&" => a & b,
                "|" => a | b,
                "^" => a ^ b,
                "&&" => return Some(Constant::truth(a != 0 && b != 0)),
                "||" => return Some(Constant::truth(a != 0 || b != 0)),
                _ => return compare(operator, value(a), value(b)),
            };
            Some(Integer { bits, is_unsigned })
        }
        _ => None,
    }
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<Constant> {
    Some(Constant::truth(match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        _ => return None,
    }))
}
