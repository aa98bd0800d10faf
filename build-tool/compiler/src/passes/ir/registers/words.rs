//! A `memcpy` or a `memset` of a known length, cut into words.

use zigkernel_llvm_ir::{Argument, Call, Type};

use super::pointers::MOST_ELEMENTS;

#[derive(Clone, Copy)]
pub(super) struct Words {
    len: u64,
    /// The bytes in each word.
    size: u64,
}

impl Words {
    /// Words that each fit a register.
    pub(super) fn of(call: &Call, len: u64) -> Self {
        Self::up_to(4, call, len)
    }

    /// The largest words of at most `widest` bytes that divide `len` and are aligned on both sides.
    pub(super) fn up_to(widest: u64, call: &Call, len: u64) -> Self {
        let pointers =
            call.arguments.iter().filter(|each| matches!(each.operand.ty, Type::Pointer(_)));
        Self { len, size: pointers.map(|pointer| align_at(pointer, len)).fold(widest, u64::min) }
    }

    /// Whether there are few enough to be kept in registers.
    pub(super) fn are_few(self) -> bool {
        self.offsets().nth(MOST_ELEMENTS).is_none()
    }

    pub(super) fn bits(self) -> u32 {
        8 * self.size as u32
    }

    pub(super) fn offsets(self) -> impl Iterator<Item = u64> {
        (0..self.len).step_by(self.size as usize)
    }
}

/// The alignment of the address that is `offset` bytes after a pointer argument.
pub(super) fn align_at(pointer: &Argument, offset: u64) -> u64 {
    1 << (pointer.attributes.align().unwrap_or(1) | offset).trailing_zeros()
}
