//! The tree that [`parse`](crate::parse) gives. Names borrow from the text, and lose leading dots.

use std::collections::BTreeMap;
use std::fmt;

use crate::arch::Arch;
use crate::types::{Space, Type};

/// A version of PTX, as major and minor.
pub type Version = (u32, u32);

/// The newest PTX whose instructions this crate knows.
pub(crate) const KNOWN_VERSION: Version = (9, 0);

/// One PTX file.
#[derive(Clone, Debug, PartialEq)]
pub struct Module<'a> {
    /// The version of the ISA.
    pub version: Version,
    /// The architecture that `.target` names.
    pub arch: Arch,
    /// The other words of `.target`, such as `debug`.
    pub target_options: Vec<&'a str>,
    /// The width of an address in bits.
    pub address_size: u32,
    /// Variables at module scope.
    pub variables: Vec<Variable<'a>>,
    /// Kernels and functions; a function that is declared and then defined is here twice.
    pub functions: Vec<Function<'a>>,
    /// Source files by the number that a [`Location`] uses.
    pub files: BTreeMap<u32, String>,
}

impl<'a> Module<'a> {
    /// The names of its variables and functions.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        let variables = self.variables.iter().map(|variable| variable.name);
        variables.chain(self.functions.iter().map(|function| function.name))
    }
}

/// Who can see a module's variable or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Only this module.
    Private,
    /// The host too: `.visible`, `.weak` or `.common`.
    Visible,
    /// It is defined elsewhere.
    Extern,
}

/// A `.entry` or a `.func`.
#[derive(Clone, Debug, PartialEq)]
pub struct Function<'a> {
    /// The line of the text on which it starts.
    pub line: u32,
    /// Its symbol.
    pub name: &'a str,
    /// Whether it is a `.entry`.
    pub is_kernel: bool,
    /// Who can see it.
    pub linkage: Linkage,
    /// Its results.
    pub returns: Vec<Variable<'a>>,
    /// Its parameters.
    pub params: Vec<Variable<'a>>,
    /// Directives such as `.maxntid 256, 1, 1`, with their numbers.
    pub directives: Vec<(&'a str, Vec<u32>)>,
    /// Its statements; `None` for a declaration.
    pub body: Option<Vec<Statement<'a>>>,
}

/// A register, a parameter or a variable in memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable<'a> {
    /// The line of the text that declares it.
    pub line: u32,
    /// Its name, or the common prefix if it has a `count`.
    pub name: &'a str,
    /// Who can see it.
    pub linkage: Linkage,
    /// Where it lives.
    pub space: Space,
    /// The type of one element.
    pub ty: Type,
    /// The vector length: 4 for `.v4`, and 1 for a scalar.
    pub vector_len: u32,
    /// The `.align` of the variable itself, not of what it points to.
    pub align: Option<u32>,
    /// The register count: the 5 in `%r<5>`, which declares `%r0` to `%r4`.
    pub count: Option<u32>,
    /// Array lengths, outermost first; `None` stands for `[]`.
    pub dimensions: Vec<Option<u64>>,
    /// What follows `=`.
    pub initializer: Option<Operand<'a>>,
}

impl Variable<'_> {
    /// The size in bytes, unless a length is left open or the size overflows.
    pub fn size(&self) -> Option<u64> {
        let element = u64::from(self.ty.size() * self.vector_len);
        self.dimensions.iter().try_fold(element, |size, len| size.checked_mul((*len)?))
    }

    /// The alignment in bytes, stated or implied.
    pub fn alignment(&self) -> u32 {
        self.align.unwrap_or(self.ty.size() * self.vector_len)
    }
}

/// One part of a function's body.
#[derive(Clone, Debug, PartialEq)]
pub enum Statement<'a> {
    /// `name:`
    Label(&'a str),
    /// A declaration.
    Variable(Variable<'a>),
    /// An instruction.
    Instruction(Instruction<'a>),
    /// `{ … }`, which scopes names.
    Scope(Vec<Statement<'a>>),
    /// `.loc`: the source of the instructions that follow.
    Location(Location),
    /// `name: .branchtargets a, b;`
    BranchTargets(&'a str, Vec<&'a str>),
}

/// A place in the source from which the PTX was compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    /// A key of [`Module::files`].
    pub file: u32,
    /// The line, from 1; 0 if the compiler could not tell.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// An instruction, such as `@!%p1 ld.global.u32 %r1, [%rd1+4];`.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction<'a> {
    /// The line of the text on which it starts.
    pub line: u32,
    /// Its predicate: an [`Operand::Name`] or an [`Operand::Not`].
    pub guard: Option<Operand<'a>>,
    /// The opcode: `ld` in `ld.global.u32`.
    pub opcode: &'a str,
    /// The modifiers: `global` and `u32` in `ld.global.u32`.
    pub modifiers: Vec<&'a str>,
    /// Destinations, then sources.
    pub operands: Vec<Operand<'a>>,
}

/// Shows the opcode with its modifiers.
impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.opcode)?;
        self.modifiers.iter().try_for_each(|modifier| write!(f, ".{modifier}"))
    }
}

/// An operand of an instruction, or an initial value.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'a> {
    /// A register, variable, function or label; `_` for a result that is thrown away.
    Name(&'a str),
    /// `%tid.x`
    Component(&'a str, &'a str),
    /// `!%p`
    Not(&'a str),
    /// `%r|%p`, two results.
    Pair(&'a str, &'a str),
    /// An integer, in two's complement.
    Int(u64),
    /// The bits of `0f3F800000`.
    F32(u32),
    /// The bits of `0d3FF0000000000000` or of `1.0`.
    F64(u64),
    /// `base+4`
    Offset(Box<Operand<'a>>, u64),
    /// `[address]`. A texture operand has several parts, and `array[index]` has two: the array and the index.
    Address(Vec<Operand<'a>>),
    /// `{a, b}`
    Vector(Vec<Operand<'a>>),
    /// `(a, b)`, in a call. See also [`Operand::negated`].
    List(Vec<Operand<'a>>),
    /// `generic(name)`, in an initial value.
    Generic(&'a str),
    /// `0xFF00(address)`, which picks one byte of an address, in an initial value.
    Mask(u64, Box<Operand<'a>>),
}

impl Operand<'_> {
    /// Returns `a` if this operand is `-a`, which only `vmad` takes. `-a` is stored as a list of the name `-` and `a`.
    pub fn negated(&self) -> Option<&Self> {
        match self {
            Self::List(parts) if let [Self::Name("-"), inner] = &parts[..] => Some(inner),
            _ => None,
        }
    }
}

/// The element of a vector that the `y` of `%v.y` stands for.
pub fn component_index(component: &str) -> Option<usize> {
    let position = |names: [&str; 4]| names.iter().position(|&name| name == component);
    position(["x", "y", "z", "w"]).or(position(["r", "g", "b", "a"]))
}
