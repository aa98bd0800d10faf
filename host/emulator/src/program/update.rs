//! How an atomic or a reduction changes a value in memory.

use crate::number::{canonical, flush};

pub(crate) enum Update {
    Add,
    /// `f32` addition. It flushes subnormals to zero in global memory, and only there.
    AddFloats,
    /// Computes the new value from the old value and the operands.
    Formula(Box<dyn Fn(u64, u64, u64) -> u64 + Send + Sync>),
}

impl Update {
    /// Returns the new value. Only `cas` uses the second operand.
    #[inline(always)]
    pub(crate) fn apply(&self, old: u64, [first, second]: [u64; 2], is_global: bool) -> u64 {
        match self {
            Self::Add => old.wrapping_add(first),
            Self::AddFloats => float_sum(old as u32, first as u32, is_global).into(),
            Self::Formula(formula) => formula(old, first, second),
        }
    }
}

fn float_sum(old: u32, value: u32, flushes: bool) -> u32 {
    let flushed = |value| if flushes { flush(value) } else { value };
    canonical(flushed(flushed(f32::from_bits(old)) + flushed(f32::from_bits(value)))).to_bits()
}
