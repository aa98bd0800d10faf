//! A second encoding of the commonest ops and exits, which the machine dispatches with one jump.

use super::access::Address;
use super::compute::{Test, Wide};
use super::register::Register;

/// It never has a guard. Where it does not suit the values, the machine goes by the op's action.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Shortcut {
    None,
    Move(Operands),
    Add(Operands),
    MultiplyAdd(Operands),
    AddFloats(Operands),
    SubtractFloats(Operands),
    MultiplyFloats(Operands),
    MultiplyAddFloats(Operands),
    HalfToFloat(Operands),
    WideAdd(Operands),
    /// How an index becomes an address.
    Index(Operands),
    CompareUnsigned(Test, Operands),
    BlockIndex(u8, Register),
    /// Of one or two bytes in global memory. All other accesses here are of four.
    LoadSmall(Scalar),
    LoadGlobal(Scalar),
    LoadShared(Scalar),
    StoreGlobal(Scalar),
    StoreShared(Scalar),
    /// An atomic addition to words in shared memory, with no result.
    Count(Scalar),
}

#[derive(Clone, Copy)]
pub(crate) struct Operands {
    pub(crate) to: Register,
    pub(crate) from: [Register; 3],
}

/// An access of one register, which needs no ordering.
#[derive(Clone, Copy)]
pub(crate) struct Scalar {
    pub(crate) register: Register,
    pub(crate) address: Address,
    pub(crate) size: u8,
}

/// Where a kernel's block leads, if all lanes of a warp go the same way.
#[derive(Clone, Copy, Default)]
pub(crate) enum Onward {
    To(u32),
    Branch {
        predicate: Register,
        if_true: u32,
        if_false: u32,
    },
    Barrier,
    End,
    /// Only its exit can say.
    #[default]
    Otherwise,
}

impl Shortcut {
    pub(crate) const INDEXING: Wide = Wide::WidenAndMultiplyAdd { is_signed: false };
}
