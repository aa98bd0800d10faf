//! Loads and stores.

use std::sync::atomic::{Ordering, fence};

use zigkernel_ptx::Type;

use super::D;
use crate::fault::Trap;
use crate::lanes::Mask;
use crate::machine::Machine;
use crate::memory::{Access, Cells, Effect};
use crate::program::{Address, Decoded};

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
    pub(super) fn resolve<'a>(
        &self,
        machine: &Machine<'a>,
        access: Access,
        mask: Mask,
    ) -> Result<Cells<'a>, Box<Trap>> {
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
    let (ty, len, access) = shape(d, Effect::Read)?;
    let space = d.space();
    let ordering = ordering(d);
    let targets = d.destinations(len)?;
    let address = d.address(space)?;
    by_memory_type!(ty, T, {
        d.emit(Box::new(move |machine, mask| {
            let cells = address.resolve(machine, access, mask)?;
            for (element, &to) in targets.iter().enumerate() {
                cells.load::<T>(element, machine.registers.row_mut(to));
            }
            Ok(())
        }));
        Ok(())
    })?;
    order_accesses(d, ordering == Some("acquire"));
    Ok(())
}

pub(super) fn store(d: D) -> Decoded {
    let (ty, len, access) = shape(d, Effect::Write)?;
    let space = d.space();
    let releases = ordering(d) == Some("release");
    order_accesses(d, releases);
    let address = d.address(space)?;
    let values = d.source_vector(len, ty)?;
    by_memory_type!(ty, T, {
        d.emit(Box::new(move |machine, mask| {
            let cells = address.resolve(machine, access, mask)?;
            for (element, value) in values.iter().enumerate() {
                cells.store::<T>(element, machine.registers.read(value));
            }
            Ok(())
        }));
        Ok(())
    })
}

fn shape(d: D, effect: Effect) -> Decoded<(Type, usize, Access)> {
    let ty = d.ty()?;
    let len =
        d.modifier(|name| ["v2", "v4", "v8"].iter().position(|&v| v == name)).map_or(1, |n| 2 << n);
    Ok((ty, len, Access { effect, size: ty.size() * len as u32 }))
}

/// Takes the modifiers that concern caches, which change no result, and ordering.
pub(super) fn ordering<'a>(d: D<'_, '_, '_, 'a>) -> Option<&'a str> {
    let is_hint = |name: &str| {
        matches!(name, "nc" | "ca" | "cg" | "cs" | "lu" | "cv" | "wb" | "wt" | "weak")
            || name.starts_with("L1::")
            || name.starts_with("L2::") && name != "L2::cache_hint"
    };
    while d.modifier(|name| is_hint(name).then_some(())).is_some() {}
    d.one_of(&["cta", "cluster", "gpu", "sys"]);
    d.one_of(&["volatile", "relaxed", "acquire", "release", "acq_rel", "sc"])
        .inspect(|_| d.may_poll())
}

/// Blocks run on several host threads, so a kernel's ordering needs the host's.
pub(super) fn order_accesses(d: D, needed: bool) {
    if needed {
        d.emit(Box::new(|_, _| {
            fence(Ordering::SeqCst);
            Ok(())
        }));
    }
}
