//! Loads and stores.

use std::sync::atomic::{Ordering, fence};

use zigkernel_ptx::{Space, Type};

use super::D;
use crate::check::Rule;
use crate::fault::Trap;
use crate::lanes::Mask;
use crate::machine::{Machine, Registers};
use crate::memory::{Access, Cells, Effect, Word};
use crate::program::{Address, DecodeError, Decoded, Register, Source};
use crate::simd::widest_op;

macro_rules! by_memory_type {
    ($ty:expr, $T:ident, $body:expr) => {
        by_type!(($ty.bits(), $ty.is_signed()), $T in [
            (8, false) => u8, (16, false) => u16, (32, false) => u32,
            (8, true) => i8, (16, true) => i16, (32, true) => i32, (64, _) => u64,
        ], $body)
    };
}

impl Address {
    #[inline(always)]
    pub(super) fn resolve<'v, 'a>(
        &self,
        machine: &'v Machine<'a, '_>,
        access: Access,
        mask: Mask,
    ) -> Result<Cells<'v, 'a>, Box<Trap>> {
        machine.memory.resolve(
            self.space,
            machine.registers.read(&self.base),
            self.offset,
            access,
            mask,
        )
    }
}

pub(super) fn load(d: D) -> Decoded {
    let (ty, len) = shape(d)?;
    let (space, ordering) = (d.space(), ordering(d));
    let targets = d.destinations(len)?;
    // The usual loop around `atom.cas` starts from a plain read, whose value is only a guess.
    let is_strong = ordering.is_some() || d.is_compared_and_swapped();
    let access = Access { is_strong, ..Access::new(Effect::Read, ty.size() * len as u32) };
    let address = d.address(space)?;
    d.set_rule(Rule::Load);
    by_memory_type!(ty, T, {
        emit_load::<T>(d, address, access, targets);
        Ok(())
    })?;
    if ordering == Some("acquire") {
        emit_fence(d);
    }
    Ok(())
}

fn emit_load<T: Word>(d: D, address: Address, access: Access, targets: Vec<Register>) {
    let Address { space, base, offset } = address;
    let parameter = match (space, &base, &targets[..]) {
        (Some(Space::Param), Source::Constant(row), &[to]) => {
            Some((row[0].wrapping_add(offset), to))
        }
        _ => None,
    };
    d.emit(widest_op(
        #[inline(always)]
        move |Machine { registers, memory, .. }, mask| {
            if let Some((address, to)) = parameter
                && let Some(value) = memory.parameter::<T>(address)
            {
                registers.write(to, &[value.to_register(); _], mask);
                return Ok(());
            }
            // Through `resolve`, the quick half's addresses would be copied on the way.
            let base = registers.read(&base);
            match memory.resolve_together(space, base, offset, access, mask) {
                Some(cells) => load_all::<T>(&cells, &targets, registers),
                None => {
                    let cells = memory.resolve_each(space, base, offset, access, mask)?;
                    load_all::<T>(&cells, &targets, registers);
                }
            }
            Ok(())
        },
    ));
}

#[inline(always)]
fn load_all<T: Word>(cells: &Cells<'_, '_>, targets: &[Register], registers: &mut Registers<'_>) {
    for (element, &to) in targets.iter().enumerate() {
        cells.load::<T>(element, registers.row_mut(to));
    }
}

pub(super) fn store(d: D) -> Decoded {
    let (ty, len) = shape(d)?;
    let (space, ordering) = (d.space(), ordering(d));
    if ordering == Some("release") {
        emit_fence(d);
    }
    let access = Access {
        is_strong: ordering.is_some(),
        ..Access::new(Effect::Write, ty.size() * len as u32)
    };
    let address = d.address(space)?;
    let values = d.source_vector(len, ty)?;
    d.set_rule(Rule::Store(values.clone()));
    if address.space != Some(Space::Local) {
        d.stores();
    }
    by_memory_type!(ty, T, {
        emit_store::<T>(d, address, access, values);
        Ok(())
    })
}

fn emit_store<T: Word>(d: D, address: Address, access: Access, values: Vec<Source>) {
    let Address { space, base, offset } = address;
    d.emit(widest_op(
        #[inline(always)]
        move |Machine { registers, memory, .. }, mask| {
            // In two halves, as in `emit_load`.
            let base = registers.read(&base);
            match memory.resolve_together(space, base, offset, access, mask) {
                Some(cells) => store_all::<T>(&cells, &values, registers),
                None => {
                    let cells = memory.resolve_each(space, base, offset, access, mask)?;
                    store_all::<T>(&cells, &values, registers);
                }
            }
            Ok(())
        },
    ));
}

#[inline(always)]
fn store_all<T: Word>(cells: &Cells<'_, '_>, values: &[Source], registers: &Registers<'_>) {
    for (element, value) in values.iter().enumerate() {
        cells.store::<T>(element, registers.read(value));
    }
}

/// It changes no result, and may name any address.
pub(super) fn prefetch(d: D) -> Decoded {
    let space = d.space();
    d.one_of(&["L1", "L2"]);
    ordering(d);
    d.address(space).map(drop)
}

/// The type and the number of elements.
fn shape(d: D) -> Decoded<(Type, usize)> {
    let len =
        d.modifier(|name| ["v2", "v4", "v8"].iter().position(|&v| v == name)).map_or(1, |n| 2 << n);
    Some((d.ty()?, len))
        .filter(|&(ty, len)| ty.size() as usize * len <= 32)
        .ok_or(DecodeError::Unsupported)
}

/// Takes the modifiers that concern caches, which change no result, and ordering.
pub(super) fn ordering<'a>(d: D<'_, '_, '_, 'a>) -> Option<&'a str> {
    if d.has("cg") {
        d.may_poll();
    }
    let is_hint = |name: &str| {
        matches!(name, "nc" | "ca" | "cg" | "cs" | "lu" | "wb" | "wt" | "weak")
            || name.starts_with("L1::")
            || name.starts_with("L2::") && name != "L2::cache_hint"
    };
    while d.modifier(|name| is_hint(name).then_some(())).is_some() {}
    d.one_of(&["cta", "cluster", "gpu", "sys"]);
    d.one_of(&["volatile", "cv", "relaxed", "acquire", "release", "acq_rel", "sc"])
        .inspect(|_| d.may_poll())
}

/// Blocks run on several host threads, so a kernel's ordering needs the host's.
pub(super) fn emit_fence(d: D) {
    d.emit(Box::new(|machine, mask| {
        fence(Ordering::SeqCst);
        machine.memory.note_fence(mask);
        Ok(())
    }));
}
