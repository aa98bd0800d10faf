//! The registers of one call frame.

use std::ops::{Index, IndexMut};

use super::contents::Contents;
use crate::lanes::Mask;
use crate::program::{Predicate, Register};

pub(crate) struct Registers<'a>(pub(super) &'a mut [Contents]);

impl Registers<'_> {
    /// Returns the lanes of `mask` in which `guard` is true.
    #[inline(always)]
    pub(crate) fn passing(&self, guard: Option<Predicate>, mask: Mask) -> Mask {
        let Some(Predicate { register, negated }) = guard else { return mask };
        let truth = self[register].truth();
        mask & if negated { !truth } else { truth }
    }
}

impl Index<Register> for Registers<'_> {
    type Output = Contents;

    #[inline(always)]
    fn index(&self, register: Register) -> &Contents {
        &self.0[register.index()]
    }
}

impl IndexMut<Register> for Registers<'_> {
    #[inline(always)]
    fn index_mut(&mut self, register: Register) -> &mut Contents {
        &mut self.0[register.index()]
    }
}
