//! The fast path for the commonest ops. Each match arm passes constants to the inlined general
//! code, so the compiler specialises that code for the one case.

use zigkernel_ptx::Space::{self, Global, Shared};

use super::compute::{compare, on_narrow, on_wide};
use super::contents::Line;
use super::registers::Registers;
use super::stretch::{Lanes, Stretch};
use crate::lanes::{ALL, Mask};
use crate::memory::Pattern;
use crate::program::{
    Access, Address, Compared, Effect, Narrow, Op, Operands, Scalar, Shortcut, Wide,
};

impl Stretch<'_, '_> {
    /// Runs the op's shortcut. Returns `None`, with no effect, if there is none for these values.
    #[inline(always)]
    pub(super) fn try_shortcut(
        &self,
        op: &Op,
        lanes: Lanes,
        registers: &mut Registers<'_>,
    ) -> Option<()> {
        let (mask, written) = (lanes.running, lanes.writable | op.spare_lanes);
        // Unused operands repeat the first, so the compiler tests that register only once.
        match op.shortcut {
            Shortcut::None => return None,
            Shortcut::Move(Operands { to, from: [a, ..] }) => {
                on_narrow(Narrow::Move, to, [a; 3], registers, written)
            }
            Shortcut::Add(Operands { to, from: [a, b, _] }) => {
                on_narrow(Narrow::Add, to, [a, b, a], registers, written)
            }
            Shortcut::MultiplyAdd(Operands { to, from }) => {
                on_narrow(Narrow::MultiplyAdd, to, from, registers, written)
            }
            Shortcut::AddFloats(Operands { to, from: [a, b, _] }) => {
                on_narrow(Narrow::AddFloats, to, [a, b, a], registers, written)
            }
            Shortcut::SubtractFloats(Operands { to, from: [a, b, _] }) => {
                on_narrow(Narrow::SubtractFloats, to, [a, b, a], registers, written)
            }
            Shortcut::MultiplyFloats(Operands { to, from: [a, b, _] }) => {
                on_narrow(Narrow::MultiplyFloats, to, [a, b, a], registers, written)
            }
            Shortcut::MultiplyAddFloats(Operands { to, from }) => {
                on_narrow(Narrow::MultiplyAddFloats, to, from, registers, written)
            }
            Shortcut::HalfToFloat(Operands { to, from: [a, ..] }) => {
                on_narrow(Narrow::HalfToFloat, to, [a; 3], registers, written)
            }
            Shortcut::WideAdd(Operands { to, from: [a, b, _] }) => {
                on_wide(Wide::Add, to, [a, b, a], registers, written)
            }
            Shortcut::Index(Operands { to, from }) => {
                on_wide(Shortcut::INDEXING, to, from, registers, written)
            }
            Shortcut::CompareUnsigned(test, Operands { to, from: [a, b, _] }) => {
                let truth = compare(registers, test, Compared::Narrow { is_signed: false }, [a, b]);
                registers[to].set_truth(truth, written);
            }
            Shortcut::BlockIndex(axis, to) => {
                let index = self.surroundings.position.block_index[usize::from(axis)];
                registers[to].set_line(Line::flat(index.into()), written);
            }
            Shortcut::LoadSmall(ref load) if load.size == 1 => {
                self.load_in(Global, 1, load, registers, written)?
            }
            Shortcut::LoadSmall(ref load) => self.load_in(Global, 2, load, registers, written)?,
            Shortcut::LoadGlobal(ref load) => self.load_in(Global, 4, load, registers, written)?,
            Shortcut::LoadShared(ref load) => self.load_in(Shared, 4, load, registers, written)?,
            Shortcut::StoreGlobal(ref store) => self.store_in(Global, store, registers, mask)?,
            Shortcut::StoreShared(ref store) => self.store_in(Shared, store, registers, mask)?,
            Shortcut::Count(ref count) => {
                let (ALL, Line { first: value, step: 0 }) =
                    (mask, registers[count.register].line()?)
                else {
                    return None;
                };
                let base = &mut registers[count.address.base];
                self.memory?.count(&count.address, base, value as u32)?
            }
        }
        Some(())
    }

    #[inline(always)]
    fn load_in(
        &self,
        space: Space,
        size: u8,
        load: &Scalar,
        registers: &mut Registers<'_>,
        written: Mask,
    ) -> Option<()> {
        let (address, access) = (address_in(space, load), Access::weak(Effect::Read, size));
        match registers[address.base].line() {
            Some(Line { first, step }) if step == size.into() => {
                let octets =
                    self.memory?.octets_at(&address, first, Pattern::even(size), access)?;
                registers[load.register].load(&octets, written);
                Some(())
            }
            _ => self.load(&address, access, load.register, registers, written),
        }
    }

    #[inline(always)]
    fn store_in(
        &self,
        space: Space,
        store: &Scalar,
        registers: &mut Registers<'_>,
        mask: Mask,
    ) -> Option<()> {
        let (address, access) = (address_in(space, store), Access::weak(Effect::Write, 4));
        match registers[address.base].line() {
            Some(Line { first, step: 4 }) => {
                let octets = self.memory?.octets_at(&address, first, Pattern::even(4), access)?;
                registers[store.register].store(&octets, mask);
                Some(())
            }
            _ => self.store(&address, access, store.register, registers, mask),
        }
    }
}

#[inline(always)]
fn address_in(space: Space, scalar: &Scalar) -> Address {
    let is_narrow = space == Shared && scalar.address.is_narrow;
    Address { space: Some(space), is_narrow, ..scalar.address }
}
