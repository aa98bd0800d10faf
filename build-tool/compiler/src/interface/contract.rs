//! What a kernel asks of each launch, from the directives in its doc comment.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contract {
    /// Each must hold. None of them is an `and`.
    pub requires: Vec<Condition>,
    pub is_safe: bool,
    pub bounds: Option<Bounds>,
}

/// `@launch_bounds`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bounds {
    pub threads: u32,
    pub blocks: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    /// As it was written.
    pub text: String,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Test {
    /// Two terms, each with its text, and an operator such as `>=`.
    Compare {
        sides: [(String, Term); 2],
        relation: String,
    },
    /// Whether the optional buffer at this position is null, or with `expected` false is not.
    IsNull {
        param: usize,
        expected: bool,
    },
    And(Box<[Condition; 2]>),
    Or(Box<[Condition; 2]>),
}

/// An integer. Parameters and axes are given by their positions.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Term {
    Literal(i128),
    Param(usize),
    Len(usize),
    Grid(usize),
    Block(usize),
    SharedBytes,
    Arithmetic(char, Box<[Term; 2]>),
}

impl Contract {
    pub(crate) fn require(&mut self, condition: Condition) {
        match condition.test {
            Test::And(parts) => parts.into_iter().for_each(|part| self.require(part)),
            _ => self.requires.push(condition),
        }
    }

    pub(crate) fn mentions(&self, wanted: &Term) -> bool {
        let mut sides = self.requires.iter().flat_map(Condition::sides);
        sides.any(|(_, term)| term.mentions(wanted))
    }

    pub fn mentions_axis(&self, axis: usize) -> bool {
        self.mentions(&Term::Grid(axis)) || self.mentions(&Term::Block(axis))
    }
}

impl Condition {
    /// Those of all its comparisons, from left to right.
    pub fn sides(&self) -> Vec<&(String, Term)> {
        match &self.test {
            Test::Compare { sides, .. } => sides.iter().collect(),
            Test::IsNull { .. } => Vec::new(),
            Test::And(parts) | Test::Or(parts) => parts.iter().flat_map(Self::sides).collect(),
        }
    }
}

impl Term {
    fn mentions(&self, wanted: &Self) -> bool {
        match self {
            Self::Arithmetic(_, terms) => terms.iter().any(|term| term.mentions(wanted)),
            _ => self == wanted,
        }
    }
}
