//! A fast-path encoding of the commonest ops and exits, dispatched with a single jump.

use super::access::Address;
use super::compute::{Test, Wide};
use super::register::Register;

/// The fast-path form of an unguarded op. If the shortcut cannot handle the operands' values, the
/// machine falls back to the op's `action`.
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
    /// An unsigned widening multiply-add, which turns an index into an address.
    Index(Operands),
    CompareUnsigned(Test, Operands),
    BlockIndex(u8, Register),
    /// A 1-byte or 2-byte load from global memory. All other shortcuts access 4 bytes.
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

/// A load or store of a single register that needs no memory ordering.
#[derive(Clone, Copy)]
pub(crate) struct Scalar {
    pub(crate) register: Register,
    pub(crate) address: Address,
    pub(crate) size: u8,
}

/// The successor of a kernel's basic block, when all lanes of a warp go the same way.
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
    /// There is no fast path, so the machine must run the block's `exit`.
    #[default]
    Otherwise,
}

impl Shortcut {
    pub(crate) const INDEXING: Wide = Wide::WidenAndMultiplyAdd { is_signed: false };
}
