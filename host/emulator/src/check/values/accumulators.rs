//! The registers that a `wgmma` may still be writing. Compilers may move them, but nothing may use
//! their values.

use crate::fault::{Cause, Trap};
use crate::lanes::first_lane;
use crate::machine::Site;
use crate::program::{BlockFlow, GroupProduct, Origin, Register, Rule, Step};

/// The pending `wgmma` results of one warp.
#[derive(Default)]
pub(super) struct Accumulators<'l> {
    /// Indexed by register. Empty while no register is pending, which enables the fast paths.
    unfinished: Vec<Option<Unfinished<'l>>>,
    committed: u32,
}

#[derive(Clone, Copy)]
struct Unfinished<'l> {
    /// The commit group of the `wgmma`, numbered from 1.
    group: u32,
    product: &'l Origin,
}

impl<'l> Accumulators<'l> {
    pub(super) fn commit(&mut self) {
        self.committed += 1;
    }

    /// Notes that the first `groups` commit groups have ended, so their registers may be used.
    pub(super) fn finish(&mut self, groups: u32) {
        for register in &mut self.unfinished {
            register.take_if(|unfinished| unfinished.group <= groups);
        }
        if self.unfinished.iter().all(Option::is_none) {
            self.unfinished.clear();
        }
    }

    /// Fast path for a basic block that reads no pending register. Returns whether it applies.
    #[inline]
    pub(super) fn skip(&mut self, site: &Site<'_, 'l>, flow: &BlockFlow) -> bool {
        if self.unfinished.is_empty() {
            return true;
        }
        let applies = self.find(site, &flow.inputs).is_none();
        if applies {
            self.set(site, &flow.outputs, None);
        }
        applies
    }

    /// Fails if `step` uses a pending register, and tracks moves of one. `product` is `Some` if the
    /// step is a `wgmma`.
    #[inline]
    pub(super) fn follow(
        &mut self,
        site: &Site<'_, 'l>,
        step: &'l Step,
        product: Option<&GroupProduct>,
    ) -> Result<(), Box<Trap>> {
        if self.unfinished.is_empty() && product.is_none() {
            return Ok(());
        }
        let flow = &step.flow;
        let read =
            self.find(site, product.map_or(&flow.reads[..], |product| product.a.registers()));
        let only_moves = matches!(flow.rule, Rule::Move | Rule::Merge | Rule::Select(_));
        if let Some(Unfinished { product, .. }) = read.filter(|_| !only_moves) {
            let product = Box::new(product.clone());
            return Err(Cause::EarlyAccumulator { product }.in_lane(first_lane(site.lanes())));
        }
        let started = product
            .map(|_| Unfinished { group: self.committed + 1, product: site.nearest_line(step) });
        self.set(site, &flow.writes, started.or(read));
        Ok(())
    }

    fn find(&self, site: &Site<'_, 'l>, registers: &[Register]) -> Option<Unfinished<'l>> {
        registers
            .iter()
            .find_map(|register| *self.unfinished.get(site.first_register() + register.index())?)
    }

    fn set(&mut self, site: &Site<'_, 'l>, registers: &[Register], state: Option<Unfinished<'l>>) {
        for index in registers.iter().map(|register| site.first_register() + register.index()) {
            self.unfinished.resize(self.unfinished.len().max(index + 1), None);
            self.unfinished[index] = state;
        }
    }
}
