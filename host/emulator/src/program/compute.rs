//! Operations that compute one register from others.
//!
//! Each common operation has its own variant, and vectorised code in the machine. Any other
//! operation is a [`Formula`].

use super::register::{Area, Register, Use, Visitor};
use crate::lanes::{Mask, Row};

pub(crate) struct Compute {
    pub(crate) operation: Operation,
    pub(crate) to: Register,
    /// The operands. The entries after the first `count` repeat the first operand.
    pub(crate) from: [Register; 4],
    pub(crate) count: u8,
}

pub(crate) enum Operation {
    Narrow(Narrow),
    Wide(Wide),
    Compare(Test, Compared),
    /// Selects the first operand if the third is true, and otherwise the second.
    Select {
        is_wide: bool,
    },
    Predicate(Logic),
    Formula(Formula),
    Constant(u64),
    Special(Special),
    /// Reads `size` bytes at `offset` in the region that holds the kernel's parameters.
    Parameter {
        offset: u32,
        size: u8,
    },
}

/// A pure function of each lane's operands. It writes the results for the lanes in the mask.
pub(crate) type Formula = Box<dyn Fn([&Row; 4], &mut Row, Mask) + Send + Sync>;

/// A 32-bit operation. Floating-point results round to nearest.
#[derive(Clone, Copy)]
pub(crate) enum Narrow {
    Move,
    Add,
    Subtract,
    MultiplyAdd,
    ShiftLeft,
    ShiftRight {
        is_signed: bool,
    },
    And,
    Or,
    Xor,
    Extreme {
        wants_max: bool,
        is_signed: bool,
    },
    /// Sign-extends or zero-extends the low `bits` bits.
    Extend {
        bits: u8,
        is_signed: bool,
    },
    AddFloats,
    SubtractFloats,
    MultiplyFloats,
    MultiplyAddFloats,
    DivideFloats,
    NegateFloat,
    SquareRoot,
    ExtremeFloat {
        wants_max: bool,
    },
    Flush,
    HalfToFloat,
    FloatToHalf,
    SignedToFloat,
}

/// A 64-bit operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wide {
    Move,
    Add,
    Subtract,
    MultiplyAdd,
    /// Multiplies two 32-bit factors, and adds a 64-bit value.
    WidenAndMultiplyAdd {
        is_signed: bool,
    },
    /// Sign-extends or zero-extends a 32-bit value.
    Extend {
        is_signed: bool,
    },
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    AddFloats,
    SubtractFloats,
    MultiplyFloats,
    MultiplyAddFloats,
}

#[derive(Clone, Copy)]
pub(crate) enum Logic {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy)]
pub(crate) enum Compared {
    Narrow { is_signed: bool },
    Wide { is_signed: bool },
    Floats,
}

/// The outcomes of a comparison for which a test is true.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub(crate) less: bool,
    pub(crate) equal: bool,
    pub(crate) greater: bool,
    pub(crate) unordered: bool,
}

impl Test {
    #[inline(always)]
    pub(crate) fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        let (less, equal, greater) = (a < b, a == b, a > b);
        less & self.less
            | equal & self.equal
            | greater & self.greater
            | !(less | equal | greater) & self.unordered
    }
}

/// A value that the machine supplies, such as a special register. A `u8` field is an axis.
#[derive(Clone, Copy)]
pub(crate) enum Special {
    Thread(u8),
    BlockSize(u8),
    Block(u8),
    GridSize(u8),
    ClusterSize(u8),
    RankInCluster,
    IsExplicitCluster,
    /// The address of a cooperative launch's grid-barrier workspace, or 0 in other launches.
    Workspace,
    /// The address of a region of shared memory, which depends on the kernel.
    Shared(u16),
    Lane,
    Warp,
    Multiprocessor,
    Multiprocessors,
    DynamicShared,
    TotalShared,
    Clock,
    ActiveLanes,
    /// An address in the function's stack frame.
    Stack(Area, u32),
}

impl Compute {
    pub(crate) fn operands(&self) -> &[Register] {
        &self.from[..self.count.into()]
    }

    /// Whether the same operands give a warp the same result in every thread block.
    pub(crate) fn is_repeatable(&self) -> bool {
        use Special::{ActiveLanes, Block, Clock, Multiprocessor};
        !matches!(
            self.operation,
            Operation::Special(Block(_) | Multiprocessor | Clock | ActiveLanes)
        )
    }

    pub(crate) fn visit(&mut self, visit: Visitor<'_>) {
        let (operands, unused) = self.from.split_at_mut(self.count.into());
        for operand in &mut *operands {
            visit(operand, Use::Read);
        }
        visit(&mut self.to, Use::Write);
        unused.fill(*operands.first().unwrap_or(&self.to));
    }
}
