//! What a kernel asks of each launch, from the directives in its doc comment.

use serde::{Deserialize, Serialize};

use super::data::TypePath;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Contract {
    /// Conditions that must all hold. None is an `and` at its top level.
    pub requires: Vec<Condition>,
    pub is_safe: bool,
    pub bounds: Option<Bounds>,
    pub block: Option<Sizes>,
    /// Set only together with `block`. A `@grid` on its own becomes part of `requires`.
    pub grid: Option<Sizes>,
    pub shared_bytes: Option<Sizes>,
    /// The cluster's sizes, which never depend on the launch.
    pub cluster: Option<Sizes>,
    pub is_cooperative: bool,
}

/// What follows `@grid`, `@block`, `@shared_bytes` or `@cluster`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sizes {
    /// As it was written.
    pub text: String,
    pub terms: Vec<Term>,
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
    /// Tests that the optional buffer at this position is null or, if `expected` is false, that it
    /// is not.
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
    /// A constant that differs between the file's architectures.
    ByArch(Vec<(String, i128)>),
    Param(usize),
    /// A part of a parameter.
    Member(usize, Vec<Member>),
    Len(usize),
    Shape {
        view: usize,
        axis: usize,
    },
    Stride {
        view: usize,
        axis: usize,
    },
    Grid(usize),
    Block(usize),
    SharedBytes,
    /// How many blocks of this kernel can be resident on the device at once.
    ResidentBlocks,
    Arithmetic(char, Box<[Term; 2]>),
    Call(Function, Box<[Term; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Member {
    /// A field of this struct, by position.
    Field(TypePath, usize),
    /// An element of an array.
    Element(u64),
    /// A lane of a vector.
    Lane(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    DivCeil,
    Min,
    Max,
}

impl Contract {
    /// The sizes in `@block`, if all are constants.
    pub(crate) fn constant_block(&self) -> Option<[u32; 3]> {
        let mut block = [1; 3];
        for (size, term) in block.iter_mut().zip(&self.block.as_ref()?.terms) {
            *size = term.constant()?.try_into().ok()?;
        }
        Some(block)
    }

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
        let is_declared = self.block.iter().chain(&self.grid).any(|sizes| axis < sizes.terms.len());
        is_declared || self.mentions(&Term::Grid(axis)) || self.mentions(&Term::Block(axis))
    }
}

impl Sizes {
    pub fn mentions(&self, wanted: &Term) -> bool {
        self.terms.iter().any(|term| term.mentions(wanted))
    }

    /// The product of the sizes, if it does not depend on the launch.
    pub fn constant(&self) -> Option<i128> {
        self.terms
            .iter()
            .try_fold(1i128, |product, term| Some(product.saturating_mul(term.constant()?)))
    }
}

impl Condition {
    /// The operands of all its comparisons, from left to right.
    pub fn sides(&self) -> Vec<&(String, Term)> {
        match &self.test {
            Test::Compare { sides, .. } => sides.iter().collect(),
            Test::IsNull { .. } => Vec::new(),
            Test::And(parts) | Test::Or(parts) => parts.iter().flat_map(Self::sides).collect(),
        }
    }
}

impl Term {
    /// The term's value, if it does not depend on the launch and can be computed.
    pub(crate) fn constant(&self) -> Option<i128> {
        let both = |terms: &[Self; 2]| terms[0].constant().zip(terms[1].constant());
        match self {
            Self::Literal(value) => Some(*value),
            Self::Arithmetic(sign, terms) => both(terms).and_then(|(a, b)| match sign {
                '+' => a.checked_add(b),
                '-' => a.checked_sub(b),
                '*' => a.checked_mul(b),
                '/' => a.checked_div(b),
                _ => a.checked_rem(b),
            }),
            Self::Call(function, terms) => both(terms).and_then(|(a, b)| match function {
                Function::DivCeil => {
                    Some(a.checked_div(b)? + i128::from(a % b != 0 && (a < 0) == (b < 0)))
                }
                Function::Min => Some(a.min(b)),
                Function::Max => Some(a.max(b)),
            }),
            _ => None,
        }
    }

    fn mentions(&self, wanted: &Self) -> bool {
        match self {
            Self::Arithmetic(_, terms) | Self::Call(_, terms) => {
                terms.iter().any(|term| term.mentions(wanted))
            }
            _ => self == wanted,
        }
    }
}
