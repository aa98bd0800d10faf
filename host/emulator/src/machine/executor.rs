//! The context in which an op runs: everything that it can access except the registers.

use super::commons::Commons;
use super::contents::Contents;
use super::core::Tally;
use super::events::Handshake;
use super::observer::{Observer, Phase, Site, Touch};
use super::view::{Part, View};
use crate::fault::Trap;
use crate::lanes::Mask;
use crate::program::{Access, Address, Step};
use crate::simd::widest;

pub(super) type Outcome<T = ()> = Result<T, Box<Trap>>;

pub(super) struct Executor<'a, 'l> {
    pub(super) view: View<'a, 'l>,
    pub(super) site: Site<'a, 'l>,
    pub(super) step: &'l Step,
    /// `Some` if the observer wants to be told of memory accesses.
    pub(super) observer: Option<&'a mut dyn Observer<'l>>,
    pub(super) tally: &'a mut Tally,
    pub(super) commons: &'a mut Commons<'l>,
}

impl Part<'_> {
    #[inline(always)]
    pub(super) fn touch(&self, access: Access) -> Touch<'_> {
        let (region, cells) = (&self.region, &self.cells);
        Touch {
            access,
            region,
            cells,
            phase: Phase::AtOnce,
            stored_byte: None,
            is_result_used: false,
        }
    }
}

impl<'a> Executor<'a, '_> {
    #[inline(always)]
    pub(super) fn tell<'t>(&mut self, touch: impl FnOnce() -> Touch<'t>) -> Outcome {
        match &mut self.observer {
            Some(observer) => observer.access(&self.site, self.step, &touch()),
            None => Ok(()),
        }
    }

    /// Reports a synchronisation event to the observer, if there is one.
    pub(super) fn shake(&mut self, handshake: Handshake, lanes: Mask) {
        if let Some(observer) = &mut self.observer {
            observer.handshake(&self.site, self.step, handshake, lanes);
        }
    }

    /// Calls `View::resolve` out of line, so that all instructions share one copy of its code.
    #[inline(never)]
    pub(super) fn resolve(
        &self,
        address: &Address,
        base: &mut Contents,
        access: Access,
        mask: Mask,
        changed: &dyn Fn(usize) -> Option<u32>,
    ) -> Outcome<Part<'a>> {
        widest(
            #[inline(always)]
            || self.view.resolve(address, base, access, mask, changed),
        )
    }

    /// Checks `access` for the lanes of `mask`, and calls `visit` for each resulting `Part`.
    #[inline(always)]
    pub(super) fn each_part(
        &mut self,
        address: &Address,
        base: &mut Contents,
        access: Access,
        mut mask: Mask,
        mut visit: impl FnMut(&mut Self, &Part<'a>) -> Outcome,
    ) -> Outcome {
        while mask != 0 {
            let part = self.resolve(address, base, access, mask, &|_| None)?;
            visit(self, &part)?;
            mask &= !part.cells.mask();
        }
        Ok(())
    }
}
