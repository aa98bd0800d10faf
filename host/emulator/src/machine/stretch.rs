//! Runs consecutive simple ops: arithmetic, and loads and stores with a regular address pattern.

use super::compute::compute;
use super::contents::Line;
use super::meter::Metering;
use super::position::Surroundings;
use super::registers::Registers;
use super::view::Memory;
use crate::lanes::Mask;
use crate::program::{Access, Action, Address, Op, Register};
use crate::simd::widest_with;

/// The context for a sequence of simple ops: the active lanes, and the state that they can access.
pub(super) struct Stretch<'a, 'l> {
    pub(super) lanes: Lanes,
    /// `None` if an observer must see every access, which disables the fast path for memory.
    pub(super) memory: Option<&'a Memory<'l>>,
    pub(super) surroundings: Surroundings<'a, 'l>,
}

#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub(super) running: Mask,
    /// The running lanes and the exited ones, whose registers may be overwritten.
    pub(super) writable: Mask,
}

impl Stretch<'_, '_> {
    /// Runs `ops` up to the first that is not simple, and returns the rest, starting with that op.
    /// That op has already been reported to the meter.
    #[inline(never)]
    pub(super) fn run<'o>(
        &self,
        ops: &'o [Op],
        registers: Registers<'_>,
        metering: Option<&mut Metering<'_, '_, '_>>,
    ) -> &'o [Op] {
        widest_with(
            (self, metering),
            ops,
            registers,
            #[inline(always)]
            |(stretch, mut metering), mut ops, mut registers, is_tuned| {
                let lanes = stretch.lanes;
                while let [op, rest @ ..] = ops {
                    if let Some(metering) = &mut metering {
                        metering.tell(op, &registers);
                    }
                    let is_done =
                        is_tuned && stretch.try_shortcut(op, lanes, &mut registers).is_some();
                    if !is_done && stretch.try_op(op, lanes, &mut registers).is_none() {
                        break;
                    }
                    ops = rest;
                }
                ops
            },
        )
    }

    #[inline(always)]
    fn try_op(&self, op: &Op, lanes: Lanes, registers: &mut Registers<'_>) -> Option<()> {
        let (mut mask, mut written) = (lanes.running, lanes.writable | op.spare_lanes);
        if op.guard.is_some() {
            std::hint::cold_path();
            mask = registers.passing(op.guard, mask);
            written = mask | lanes.writable & !lanes.running | op.spare_lanes;
            if mask == 0 {
                return Some(());
            }
        }
        match &op.action {
            Action::Compute(action) => {
                compute(action, registers, mask, written, &self.surroundings, op.step)
            }
            Action::Load(load) => {
                self.load(&load.address, load.access, load.only_register()?, registers, written)?
            }
            Action::Store(store) => {
                self.store(&store.address, store.access, store.only_register()?, registers, mask)?
            }
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn load(
        &self,
        address: &Address,
        access: Access,
        to: Register,
        registers: &mut Registers<'_>,
        written: Mask,
    ) -> Option<()> {
        let octets = self.memory?.octets(address, &mut registers[address.base], access)?;
        if registers[address.base].line().is_some_and(|line| line.step == 0) {
            registers[to].set_line(Line::flat(octets.load_one().into()), written);
        } else {
            registers[to].load(&octets, written);
        }
        Some(())
    }

    #[inline(always)]
    pub(super) fn store(
        &self,
        address: &Address,
        access: Access,
        from: Register,
        registers: &mut Registers<'_>,
        mask: Mask,
    ) -> Option<()> {
        let octets = self.memory?.octets(address, &mut registers[address.base], access)?;
        registers[from].store(&octets, mask);
        Some(())
    }
}
